package org.apache.tomcat.websocket.server;

/** Spring 5 serves WebSocket only on servers that it knows. Seeing this name, it goes through WsServerContainer. */
public final class WsHttpUpgradeHandler {
  private WsHttpUpgradeHandler() {}
}
