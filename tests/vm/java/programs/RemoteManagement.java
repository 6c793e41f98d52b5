// flags: -Dcom.sun.management.jmxremote -Djava.rmi.server.hostname=127.0.0.1
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// stress: 10007
import java.util.Properties;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** The JDK's JMX agent, which a property starts. */
final class RemoteManagement {
  static void testAClientReadsAPlatformBean() throws Exception {
    Properties agent =
        (Properties) Class.forName("jdk.internal.vm.VMSupport").getMethod("getAgentProperties").invoke(null);
    JMXServiceURL address = new JMXServiceURL(agent.getProperty("com.sun.management.jmxremote.localConnectorAddress"));
    try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
      Check.equal(ProcessHandle.current().pid(),
          connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid"));
    }
  }
}
