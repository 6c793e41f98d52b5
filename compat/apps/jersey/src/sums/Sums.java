package sums;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import java.util.stream.IntStream;

@Path("/sums")
@Produces("application/json")
public class Sums {
  public record Sum(int terms, int total) {}

  @POST
  public Sum add(int[] terms) {
    return new Sum(terms.length, IntStream.of(terms).sum());
  }

  @GET
  @Path("/{last}")
  public void addLater(@PathParam("last") int last, @Suspended AsyncResponse response) {
    new Thread(() -> response.resume(add(IntStream.rangeClosed(1, last).toArray()))).start();
  }
}
