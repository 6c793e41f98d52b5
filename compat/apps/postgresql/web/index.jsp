<%@ page pageEncoding="UTF-8" %>
<%@ taglib prefix="c" uri="jakarta.tags.core" %>
<%@ taglib prefix="sql" uri="jakarta.tags.sql" %>
<sql:transaction dataSource="jdbc/${param.pool}">
  <sql:update>create table if not exists visits (guest text)</sql:update>
  <sql:update>insert into visits values (?)<sql:param value="${param.guest}"/></sql:update>
  <sql:query var="found">select distinct guest, current_setting('application_name') as pool from visits</sql:query>
</sql:transaction>
<c:forEach var="row" items="${found.rows}"><p><c:out value="${row.guest}"/> through ${row.pool}</p></c:forEach>
