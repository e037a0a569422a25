package dev.stet.records;

import static dev.stet.records.Column.Type.INTEGER;
import static dev.stet.records.Column.Type.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as people save them, loaded into SQLite. */
class FilesTest extends InFolder {
  private static final String CLEAN =
      "id,amount,note\ncafé,1234.50,\"two\nlines, \"\"quoted\"\"\"\nb,-0.05,\n";
  private static final List<String> ROWS =
      List.of("b|-5|null", "café|123450|two\nlines, \"quoted\"");

  private RecordJob.Builder job() {
    return bare()
        .column(Column.of("id", TEXT))
        .column(Column.of("cents", INTEGER).from("amount").scale(2))
        .column(Column.of("note", TEXT));
  }

  static Stream<Arguments> savings() throws IOException {
    String json =
        "{\"id\":\"café\",\"amount\":1234.5,\"note\":\"two\\nlines, \\\"quoted\\\"\"}\r\n\r\n{\"Amount\":\"-0.05\",\"ID\":\"b\"}";
    return Stream.of(
        Arguments.of(
            "bom.csv", ("\uFEFF" + CLEAN.replaceAll("\n(?!lines)", "\r\n")).getBytes(UTF_8)),
        Arguments.of(
            "unicode.txt", ("\uFEFF" + CLEAN.replaceAll(",(?! )", "\t")).getBytes("UTF-16LE")),
        Arguments.of(
            "array.json",
            ("\uFEFF[\n" + json.replace("\r\n\r\n", ",\n") + "\n]\n").getBytes("UTF-16LE")),
        Arguments.of("array.dat.gz", zipped("[" + json.replace("\r\n\r\n", ",") + "]")),
        Arguments.of("title.csv", ("March, 2026\n,,\n" + CLEAN + ",,\n\n").getBytes(UTF_8)),
        Arguments.of(
            "german.csv",
            "sep=;\nNote;ID;Amount\n\"two\nlines, \"\"quoted\"\"\";café;1.234,50\n;b;-0,05"
                .getBytes(UTF_8)),
        Arguments.of("padded.csv", CLEAN.replaceAll(",(?! )", ", ").getBytes(UTF_8)),
        Arguments.of("joined.csv", CLEAN.replace("b,", "\uFEFFid,amount,note\nb,").getBytes(UTF_8)),
        Arguments.of("wrapped.csv", CLEAN.replace("amount", "\"Amo\nunt\"").getBytes(UTF_8)),
        Arguments.of("zipped.csv.gz", zipped(CLEAN)),
        Arguments.of("events.log", json.getBytes("UTF-16")),
        Arguments.of("events.jsonl.gz", zipped(json)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("savings")
  void anOrdinaryFileGivesTheRowsOfACleanOne(String name, byte[] bytes) throws Exception {
    write(name, bytes);
    assertThat(Records.of(job().build()).apply().errors()).isEmpty();
    assertThat(rows("id,cents,note", "t")).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      DECIMAL   |               | 0.10                          | 0.10
      DECIMAL   |               | 1,234,567.5                   | 1234567.5
      DECIMAL   |               | (1 234,50 €)                  | -1234.50
      DECIMAL   |               | －１２．５                    | -12.5
      DECIMAL   |               | 0,125                         | 0.125
      DECIMAL   |               | 1,234                         | !line 2, column v: "1,234" is ambiguous
      DECIMAL   | 1.234,56      | 1,234                         | 1.234
      DECIMAL   | 1,234.56      | 1,5                           | !is not a number
      DECIMAL   |               | 1e999999999                   | !at most 1000 digits
      INTEGER   | 1.234,56      | 1.234                         | 1234
      INTEGER   |               | 1.5                           | !never rounded
      INTEGER   |               | 9223372036854775808           | !64 bits
      BOOLEAN   |               | Yes                           | 1
      BOOLEAN   |               | maybe                         | !neither true nor false
      DATE      |               | 03/04/2026                    | !format = "dd/MM/yyyy"
      DATE      | dd/MM/yyyy    | 3/4/2026                      | 2026-04-03
      DATE      | dd/MM/yyyy    | 04/13/2026                    | !not a time that exists
      DATE      |               | 03.04.2026                    | 2026-04-03
      DATE      |               | April 3rd, 2026               | 2026-04-03
      DATE      |               | Thurs, Sept. 3, 2026          | 2026-09-03
      DATE      |               | 03-FEB-2026                   | 2026-02-03
      DATE      |               | 3 Marx 2026                   | !is not a date
      DATE      |               | -3/4/2026                     | !is not a date
      DATE      |               | 3-Feb-26                      | !its year has two digits
      DATE      |               | 2026/4/3                      | 2026-04-03
      DATE      |               | 2026-02-30                    | !not a time that exists
      DATE      |               | 2026-04-03 10:00              | !time of day
      TIMESTAMP |               | 2026-07-01 12:00:00           | 2026-07-01T10:00:00.000000Z
      TIMESTAMP |               | 4/13/2026 12:05 AM            | 2026-04-12T22:05:00.000000Z
      TIMESTAMP |               | Sun, 01 Mar 2026 10:00:00 GMT | 2026-03-01T10:00:00.000000Z
      TIMESTAMP |               | 2026-03-01T10:00:00.123456789-0130 | 2026-03-01T11:30:00.123456789Z
      TIMESTAMP |               | 1772359200                    | !epoch-seconds
      TIMESTAMP | epoch-millis  | 1772359200500                 | 2026-03-01T10:00:00.500000Z
      TIMESTAMP | yyyy-MM-dd'T'HH:mm'Z' | 2026-07-01T12:00Z     | 2026-07-01T12:00:00.000000Z
      TIMESTAMP | yyyy-MM-dd HH:mmXXX VV | 2026-10-25 02:30+01:00 Europe/Berlin | 2026-10-25T01:30:00.000000Z
      DATE      | d/M/y         | 3/4/26                        | 2026-04-03
      JSON      |               | [1.10, {}]                    | [1.10,{}]
      """)
  void aValueIsReadExactlyOrRefusedWithAMessage(
      Column.Type type, String format, String text, String wanted) throws Exception {
    Column column = format == null ? Column.of("v", type) : Column.of("v", type).format(format);
    RecordRun run =
        load(
            bare()
                .timezone(ZoneId.of("Europe/Berlin"))
                .column(Column.of("id", TEXT))
                .column(column),
            "1.tsv",
            "id\tv\na\t" + text + "\n");
    if (wanted.startsWith("!")) {
      assertThat(run.errors()).singleElement().asString().contains("in/1.tsv", wanted.substring(1));
    } else {
      assertThat(rows("v", "t")).containsExactly(wanted);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "dd/MM/yyyy HH:mm:SS, Seconds are ss",
    "yyyy-MM-dd HH:MM, Minutes are mm",
    "yyyy-MM-dd KK:mm, AM or PM",
    "yyyy-MM-dd HH:ss, need minutes",
    "yyyy-MM-dd mm:ss, needs an hour"
  })
  void aFormatThatWouldLosePartOfATimeIsRefused(String format, String advice) {
    assertThatThrownBy(job().column(Column.of("at", Column.Type.TIMESTAMP).format(format))::build)
        .hasMessageContainingAll("columns.at", format, advice);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of("1.csv", "id,note\na,b\n", "line 1: the header lacks the column amount"),
        Arguments.of(
            "1.csv", "id,amount,note\na,1,50,x\n", "line 2, column 4: the row has 4 cells"),
        Arguments.of("1.csv", "id;amount;note\na;1.500;\n", "ambiguous"),
        Arguments.of("1.csv", "id,amount,note\na,1,\"x\nb,2,y\n", "line 2: a quote opens here"),
        Arguments.of("1.csv", "id,amount,note\n,1,x\n", "line 2, column id"),
        Arguments.of("1.csv.bz2", "BZh91AY&SY", "an archive"),
        Arguments.of("1.json", "[{\"id\":\"a\"},\n{\"id\":\"b\"", "loaded only once it is whole"),
        Arguments.of("1.json", "[{\"id\":\"a\"},\n 5]", "record 2 of the array, in line 2"),
        Arguments.of("1.json", "[{\"id\":\"a\"}] {}", "more follows the array"),
        Arguments.of("1.jsonl", "{\"id\":\"a\",\"id\":\"b\"}\n", "two fields have this name"),
        Arguments.of("1.jsonl", "{\"id\":\"a\"}\n{\"id\":a}\n", "line 2, column "),
        Arguments.of(
            "1.jsonl", "{\"id\":\"a\",\"note\":" + "[".repeat(300) + "\n", "nesting depth"),
        Arguments.of("1.jsonl", "{\"id\":\"" + "a".repeat(17 << 20), "longer than 16 MiB"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("faults")
  void aBadFileIsNamedAndNothingOfItIsLoaded(String name, String text, String message)
      throws Exception {
    assertThat(load(job(), name, text).errors()).singleElement().asString().contains(name, message);
    assertThat(rows("id", "t")).isEmpty();
  }

  @Test
  void aLateFaultInALargeFileTakesBackAllOfIt() throws Exception {
    String good =
        "id,amount,note\n"
            + IntStream.range(0, 40_000)
                .mapToObj(n -> n + ",1.00,\n")
                .collect(Collectors.joining());
    assertThat(load(job(), "1.csv", good + "z,oops,\n").errors())
        .singleElement()
        .asString()
        .contains("line 40002");
    assertThat(rows("id", "t")).isEmpty();
    assertThat(load(job().onError(OnError.REJECT), "1.csv", good + "z,oops,\n").counts())
        .isEqualTo(new Counts(40_001, 40_000, 0, 0, 0, 1, 0));
    assertThat(rows("line,record", "_stet_rejects")).containsExactly("40002|z,oops,");
    assertThat(load(job(), "1.csv", good + "z,oops,\ny,2,\n").counts().read()).isEqualTo(1);
  }

  @Test
  void aRejectedLastLineIsKeptOnceThoughItsFileGrows() throws Exception {
    String bad = "{\"id\":\"a\",\"amount\":\"oops\"}";
    RecordJob.Builder job = job().set("optional", "note").onError(OnError.REJECT);
    load(job, "1.jsonl", bad);
    load(job, "2.jsonl", "{\"id\":\"b\"}\n");
    load(job, "1.jsonl", bad + "\n{\"id\":\"c\"}\n");
    assertThat(rows("source,line", "_stet_rejects")).containsExactly("in/1.jsonl|1");
    assertThat(rows("id", "t")).containsExactly("b", "c");
  }

  @Test
  void aGzippedLogThatGainsAMemberIsParsedFromWhereItEnded() throws Exception {
    write("log.csv.gz", zipped(CLEAN));
    Records records = Records.of(job().build());
    records.apply();
    Files.write(folder.resolve("in/log.csv.gz"), zipped("c,1,\n"), StandardOpenOption.APPEND);
    assertThat(records.apply().counts()).isEqualTo(new Counts(1, 1, 0, 0, 0, 0, 0));
  }

  @Test
  void withoutACursorAFileThatGoesBackToItsOldContentIsLoadedAgain() throws Exception {
    for (String amount : List.of("1", "2", "1")) {
      load(job(), "today.csv", "id,amount,note\na," + amount + ",\n");
      assertThat(rows("cents", "t")).containsExactly(amount + "00");
    }
  }

  @Test
  void aLeadingUnderscoreMakesAnotherField() throws Exception {
    String records =
        "{\"id\":\"a\",\"_id\":\"x\"}\n{\"id\":\"b\",\"_note\":\"y\",\"note\":\"z\"}\n{\"id\":\"c\",\"_note\":\"y\"}\n";
    assertThat(load(bare(), "1.jsonl", records).errors()).isEmpty();
    assertThat(rows("id,_id,note,_note", "t"))
        .containsExactly("a|x|null|null", "b|null|z|y", "c|null|null|y");
  }

  @Test
  void aPathThatFitsTwoNestedFieldsIsAnErrorAndNotNull() throws Exception {
    RecordJob.Builder job = job().column(Column.of("who", TEXT).from("user.user_id"));
    assertThat(
            load(job, "1.jsonl", "{\"id\":\"a\",\"user\":{\"userId\":1,\"UserID\":2}}\n").errors())
        .singleElement()
        .asString()
        .contains("user.user_id: two fields have this name");
  }

  @Test
  void aValueThatDoesNotFitAnInferredTypeSaysWhereToChooseAnother() throws Exception {
    load(bare(), "1.jsonl", "{\"id\":\"a\",\"v\":1.5}\n");
    assertThat(load(bare(), "2.jsonl", "{\"id\":\"b\",\"v\":\"none\"}\n").errors())
        .singleElement()
        .asString()
        .contains("column v", "made the column decimal", "[records.columns]");
  }

  @Test
  void aDottedPathReachesIntoObjectsAndLists() throws Exception {
    load(
        bare()
            .column(Column.of("id", TEXT).from("user.id"))
            .column(Column.of("tag", TEXT).from("tags.1")),
        "1.jsonl",
        "{\"user\":{\"id\":7},\"tags\":[\"a\",\"b\"]}\n");
    assertThat(rows("id,tag", "t")).containsExactly("7|b");
  }

  @Test
  void aFunctionTakesThePlaceOfColumnsAndItsVersionIsPartOfTheRecipe() throws Exception {
    Function<Map<String, Object>, Map<String, ?>> doubled =
        record ->
            Map.of(
                "id",
                record.get("ref"),
                "twice",
                ((BigDecimal) record.get("n")).multiply(BigDecimal.TWO));
    load(bare().mapping("1", doubled), "1.jsonl", "{\"ref\":\"a\",\"n\":0.10}\n");
    assertThat(rows("id,twice", "t")).containsExactly("a|0.20");
    assertThat(load(bare().mapping("1", doubled), "2.jsonl", "{\"ref\":\"b\"}\n").errors())
        .singleElement()
        .asString()
        .contains("line 1: the mapping failed");
    assertThatThrownBy(Records.of(bare().mapping("2", doubled).build())::apply)
        .hasMessageContaining("mapping: was \"1\", is now \"2\"");
  }

  @Test
  void anAbsoluteGlobIsAnotherSourceThanTheRelativeOneOfTheSameLetters() throws Exception {
    write("1.csv", CLEAN.getBytes(UTF_8));
    String glob = folder + "/in/*";
    Files.createDirectories(folder.resolve(folder.toString().substring(1)).resolve("in"));
    Function<String, Records> from =
        source ->
            Records.of(
                RecordJob.builder(source, "out.db", "t").directory(folder).key("id").build());
    from.apply(glob).apply();
    assertThatThrownBy(from.apply(glob.substring(1))::apply)
        .hasMessageContaining("from: was \"" + glob);
  }

  @Test
  void aNameWithAPercentSignOrAPlusIsRecognisedOnTheNextRun() throws Exception {
    load(job(), "100% a+b é.csv", CLEAN);
    load(job(), "100% a+b é.csv", CLEAN.replace("b,", "c,"));
    assertThat(rows("path,state", "_stet_files"))
        .containsExactly("in/100%25 a+b é.csv|OVERWRITTEN", "in/100%25 a+b é.csv|PRESENT");
  }

  @Test
  void aPlanWritesNothing() throws Exception {
    write("1.csv", CLEAN.getBytes(UTF_8));
    assertThat(Records.of(job().build()).plan().items())
        .extracting(RecordItem::path)
        .containsExactly("in/1.csv");
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Test
  void aNewSqliteFileIsNoMoreReadableThanItsSource() throws Exception {
    Files.setPosixFilePermissions(
        write("1.csv", CLEAN), PosixFilePermissions.fromString("rw-------"));
    records(job()).apply();
    Records.of(
            RecordJob.builder("jdbc:sqlite:out.db", "copy.db", "")
                .directory(folder)
                .set("tables", "t")
                .build())
        .apply();
    for (String name : List.of("out.db", "copy.db")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name))))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void aSourceThatAllMayReadGivesAnOrdinaryFile() throws Exception {
    Path source = write("1.csv", CLEAN);
    records(job()).apply();
    assertThat(Files.getPosixFilePermissions(folder.resolve("out.db")))
        .isEqualTo(Files.getPosixFilePermissions(source));
  }
}
