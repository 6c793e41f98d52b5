<%@ page pageEncoding="UTF-8" import="javax.servlet.DispatcherType" %>
<%@ taglib prefix="c" uri="http://java.sun.com/jsp/jstl/core" %>
<%@ taglib prefix="form" uri="http://www.springframework.org/tags/form" %>
<h1>Welcome, <c:out value="${guest.name}" default="stranger"/></h1>
<p>by <%= DispatcherType.FORWARD %> from ${requestScope['javax.servlet.forward.request_uri']}</p>
<form:form modelAttribute="guest"><form:input path="name"/></form:form>
