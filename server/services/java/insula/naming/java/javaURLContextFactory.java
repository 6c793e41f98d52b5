package insula.naming.java;

import insula.naming.ContextFactory;

/** JNDI finds the factory for java: names by this class's name and package. */
public final class javaURLContextFactory extends ContextFactory {}
