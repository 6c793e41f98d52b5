// flags: --add-modules=jdk.incubator.vector
// stress: 1009

/** The incubating Vector API, by reflection, as javac warns of every use of it. */
final class VectorApi {
  static void testLanesAreComputed() throws Exception {
    Class<?> ints = Class.forName("jdk.incubator.vector.IntVector");
    Object species = ints.getField("SPECIES_PREFERRED").get(null);
    Object fives = ints.getMethod("broadcast", Class.forName("jdk.incubator.vector.VectorSpecies"), int.class)
                       .invoke(null, species, 5);
    Object sevens = ints.getMethod("add", int.class).invoke(fives, 2);
    Check.equal(7, ints.getMethod("lane", int.class).invoke(sevens, 1));
  }
}
