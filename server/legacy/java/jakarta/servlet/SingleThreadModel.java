package jakarta.servlet;

/** Removed in Servlet 6. A servlet with this mark gets one request at a time. */
public interface SingleThreadModel {}
