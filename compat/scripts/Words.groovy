import groovy.transform.Canonical
import groovy.transform.Memoized

trait Loud {
  String shout() { toString().toUpperCase() }
}

@Canonical
class Word implements Loud {
  String text
  int count

  def methodMissing(String name, args) { "$name of $text" }
}

@Memoized
BigInteger fibonacci(int n) { n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }

def report = { name, outcome -> println "case\t$name\t$outcome" }
def words = 'the quick fox and the lazy dog and the cat'.split().countBy { it }.collect { text, n -> new Word(text, n) }
report 'collections', words.sort { a, b -> b.count <=> a.count ?: a.text <=> b.text }.take(3)*.shout()
report 'missing method', words.first().plural()
String.metaClass.twice = { -> delegate * 2 }
report 'metaclass', 'ab'.twice()
report 'memoized', fibonacci(90)
report 'evaluation', (1..20).sum { Eval.x(it, "x ** 2 + $it") }
