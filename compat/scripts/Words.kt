sealed interface Term

data class Literal(val value: Int) : Term

data class Sum(val left: Term, val right: Term) : Term

fun Term.evaluate(): Int =
    when (this) {
      is Literal -> value
      is Sum -> left.evaluate() + right.evaluate()
    }

fun report(name: String, outcome: Any) = println("case\t$name\t$outcome")

fun main() {
  val words by lazy { "the quick fox and the lazy dog and the cat".split(" ") }
  report("collections", words.groupingBy { it }.eachCount().toSortedMap())
  report("sealed types", (1..100).map<Int, Term>(::Literal).reduce(::Sum).evaluate())
  val fibonacci = sequence {
    var pair = 0L to 1L
    while (true) {
      yield(pair.first)
      pair = pair.second to pair.first + pair.second
    }
  }
  report("coroutine", fibonacci.elementAt(90))
}
