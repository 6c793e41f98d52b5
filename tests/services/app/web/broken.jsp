<% int secret = "text"; %>
