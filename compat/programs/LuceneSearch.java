import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.MMapDirectory;

/** Indexes the source tree {@code args[0]} in mapped files, merges the index, and searches it. */
public final class LuceneSearch {
  public static void main(String[] args) throws Exception {
    var analyzer = new StandardAnalyzer();
    try (var index = new MMapDirectory(Path.of("index"))) {
      try (var writer = new IndexWriter(index, new IndexWriterConfig(analyzer).setMaxBufferedDocs(50));
          Stream<Path> files = Files.walk(Path.of(args[0]))) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).sorted().toList()) {
          writer.addDocument(List.of(new StringField("name", file.getFileName().toString(), Field.Store.YES),
              new TextField(
                  "text", Files.readString(file, java.nio.charset.StandardCharsets.ISO_8859_1), Field.Store.NO)));
        }
        writer.forceMerge(1);
      }
      try (var reader = DirectoryReader.open(index)) {
        var searcher = new IndexSearcher(reader);
        for (String text : List.of("thread", "calendar AND locale", "\"null safe\"~3", "reflect*", "synchronised~2")) {
          Cases.check(text, () -> {
            var query = new QueryParser("text", analyzer).parse(text);
            var best = searcher.search(query, 1).scoreDocs[0];
            return List.of(searcher.count(query), searcher.storedFields().document(best.doc).get("name"), best.score);
          });
        }
      }
    }
  }
}
