package insula.servlet;

/**
 * An env-entry, resource-ref or resource-env-ref of the descriptor. {@code name} is relative to java:comp/env. The
 * other members are null where the descriptor is silent.
 */
public record EnvEntry(String name, String type, String value, String lookupName) {}
