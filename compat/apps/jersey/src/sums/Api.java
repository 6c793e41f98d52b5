package sums;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** It lists no resources, so Jersey takes those that the container's scan finds. */
@ApplicationPath("/api")
public class Api extends Application {}
