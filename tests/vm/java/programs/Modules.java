// stress: 29
// flags: --add-opens=java.base/java.util=ALL-UNNAMED
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import jdk.internal.org.objectweb.asm.Opcodes;

/** The boot layer, and readability and exports as the VM enforces them (JVMS 5.3.6, 5.4.4). */
final class Modules implements Opcodes {
  /** Modules of one package each, which has the module's name. */
  static final class Finder implements ModuleFinder {
    final Map<String, ModuleReference> modules = new HashMap<>();

    Finder(String... names) {
      for (String name : names) {
        modules.put(name, new ModuleReference(ModuleDescriptor.newModule(name).packages(Set.of(name)).build(), null) {
          @Override
          public ModuleReader open() {
            throw new UnsupportedOperationException();
          }
        });
      }
    }

    @Override
    public Optional<ModuleReference> find(String name) {
      return Optional.ofNullable(modules.get(name));
    }
    @Override
    public Set<ModuleReference> findAll() {
      return Set.copyOf(modules.values());
    }
  }

  static Assembler caller(String name, String callee) {
    return Assembler.newClass(name, Assembler.OBJECT)
        .run(code -> code.visitMethodInsn(INVOKESTATIC, callee, "m", "()I", false));
  }

  static void testClassesKnowTheirModuleAndLoader() {
    Check.equal("java.base", int[].class.getModule().getName());
    Check.same(Object.class.getModule(), String.class.getModule());
    Check.equal("java.sql", java.sql.Date.class.getModule().getName());
    Check.same(ClassLoader.getPlatformClassLoader(), java.sql.Date.class.getClassLoader());
    Check.same(ClassLoader.getSystemClassLoader().getUnnamedModule(), Modules.class.getModule());
  }

  static void testOnlyOpenedPackagesAllowDeepReflection() throws Exception {
    ArrayList.class.getDeclaredField("size").setAccessible(true);
    Check.raises(InaccessibleObjectException.class, () -> String.class.getDeclaredField("value").setAccessible(true));
  }

  static void testBytecodeCannotReachTheJdksInternals() {
    Assembler main = Assembler.main(
        V17, code -> code.visitMethodInsn(INVOKESTATIC, "jdk/internal/misc/VM", "initLevel", "()I", false));
    Check.raises(IllegalAccessError.class, () -> new Sandbox().add(main).run("Main"));
  }

  static void testServicesComeFromOtherModules() {
    Check.that(
        FileSystemProvider.installedProviders().stream().anyMatch(provider -> provider.getScheme().equals("jar")));
  }

  /** A failed resolution is remembered, so each attempt has a caller of its own. */
  static void testAccessTakesBothAReadAndAnExport() throws Throwable {
    Sandbox loader = new Sandbox().add(caller("app/First", "lib/Api"), caller("app/Second", "lib/Api"),
        caller("app/Third", "lib/Api"),
        Assembler.newClass("lib/Api", Assembler.OBJECT).returning(ACC_PUBLIC | ACC_STATIC, 7));
    Configuration configuration =
        ModuleLayer.boot().configuration().resolve(new Finder("app", "lib"), ModuleFinder.of(), Set.of("app", "lib"));
    ModuleLayer.Controller layer =
        ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    Module app = loader.loadClass("app.First").getModule();
    Module lib = loader.loadClass("lib.Api").getModule();
    Check.equal("lib", lib.getName());
    layer.addExports(app, "app", Modules.class.getModule());

    Check.contains("does not read", Check.raises(IllegalAccessError.class, () -> loader.run("app.First")).getMessage());
    layer.addReads(app, lib);
    Check.contains(
        "does not export", Check.raises(IllegalAccessError.class, () -> loader.run("app.Second")).getMessage());
    layer.addExports(lib, "lib", app);
    Check.equal(7, loader.run("app.Third"));
  }
}
