#include "loaders/delegation.h"

#include <gtest/gtest.h>

namespace insula::loaders {
namespace {

using enum Delegation::Order;

TEST(DelegationPolicy, AnExceptionCoversAPackageAndThoseUnderIt) {
  Delegation policy(child_first);
  policy.except("org.slf4j", parent_first);
  EXPECT_EQ(policy.order_for("org/slf4j/Logger.class"), parent_first);
  EXPECT_EQ(policy.order_for("org/slf4j/spi/messages.properties"), parent_first);
  EXPECT_EQ(policy.order_for("org/slf4jx/Logger.class"), child_first);
}

TEST(DelegationPolicy, TheMostSpecificPackageDecides) {
  Delegation policy(child_first);
  policy.except("com.acme.*", parent_first);
  policy.except("com.acme.own", child_first);
  EXPECT_EQ(policy.order_for("com/acme/A.class"), parent_first);
  EXPECT_EQ(policy.order_for("com/acme/own/A.class"), child_first);
}

TEST(DelegationPolicy, TheContainersApisStayWithTheParent) {
  Delegation policy(child_first);
  policy.except("jakarta.servlet.http", child_first);
  EXPECT_EQ(policy.order_for("jakarta/servlet/http/Cookie.class"), parent_first);
  EXPECT_EQ(policy.order_for("jakarta/servlet/jsp/jstl/core/Config.class"), child_first);
  EXPECT_EQ(policy.order_for("org/apache/jasper/runtime/HttpJspBase.class"), parent_first);
  EXPECT_EQ(policy.order_for("org/apache/tomcat/websocket/server/WsServerContainer.class"), parent_first);
  EXPECT_EQ(policy.order_for("org/apache/catalina/connector/ClientAbortException.class"), parent_first);
  EXPECT_EQ(policy.order_for("jakarta/persistence/Entity.class"), child_first);
}

}  // namespace
}  // namespace insula::loaders
