<%@ page contentType="text/plain" pageEncoding="UTF-8" trimDirectiveWhitespaces="true" %>
<%@ taglib prefix="own" tagdir="/WEB-INF/tags" %>
<%@ taglib prefix="lib" uri="urn:extras" %>
<jsp:useBean id="tag" class="extras.Greet"/>
<jsp:setProperty name="tag" property="name" value="Zoë"/>
<own:box title="${[1, 2, 3].stream().map(n -> n * n).sum()}"><lib:greet name="${tag.name}"/></own:box>
