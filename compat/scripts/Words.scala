import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.Duration
import scala.concurrent.{Await, Future}

object Words {
  sealed trait Term
  case class Literal(value: Int) extends Term
  case class Sum(left: Term, right: Term) extends Term

  def evaluate(term: Term): Int = term match {
    case Literal(value)   => value
    case Sum(left, right) => evaluate(left) + evaluate(right)
  }

  lazy val fibonacci: LazyList[BigInt] = BigInt(0) #:: fibonacci.scanLeft(BigInt(1))(_ + _)

  def report(name: String, outcome: Any): Unit = println(s"case\t$name\t$outcome")

  def main(args: Array[String]): Unit = {
    val words = "the quick fox and the lazy dog and the cat".split(' ')
    report("collections", words.groupMapReduce(identity)(_ => 1)(_ + _).toList.sorted)
    report("pattern matching", evaluate((1 to 100).map[Term](Literal).reduce(Sum)))
    report("lazy list", fibonacci(90))
    report("futures", Await.result(Future.traverse((1 to 50).toList)(n => Future(n * n)), Duration.Inf).sum)
  }
}
