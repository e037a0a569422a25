package dev.stet.records.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import dev.stet.files.Json;
import dev.stet.records.value.BadRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON array of objects, one at a time, however it is laid out. Since many may share a
 * line, a record is known by its number, and offsets count characters.
 */
final class JsonArrayReader extends RecordReader {
  private final JsonFields fields = new JsonFields();
  private final JsonParser json;
  private final ResumePoint from;
  private final int skipped;
  private ResumePoint before = ResumePoint.START;
  private long end;
  private long number;
  private long line;
  private @Nullable RawRecord record;
  private @Nullable Object other;

  JsonArrayReader(LineCursor lines, FileFormat format, ResumePoint from) throws IOException {
    super(lines);
    this.from = from;
    skipped = format.skipped();
    BufferedReader text = new BufferedReader(lines.reader());
    try {
      for (int i = 0; i < skipped; i++) {
        text.readLine();
      }
      text.mark(1);
      if (text.read() != '\uFEFF') {
        text.reset();
      }
    } catch (CharacterCodingException _) {
      throw new BadFile(1, lines.misfit());
    }
    json = Json.EXACT.createParser(text);
  }

  @Override
  boolean nextRow() throws IOException {
    try {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (isElement(token)) {
          readElement(token);
          if (before.offset() >= from.offset()) {
            return true;
          }
        }
      }
      return false;
    } catch (CharacterCodingException _) {
      throw new BadFile(currentLine(), lines.misfit());
    } catch (JsonProcessingException e) {
      throw new BadFile(
          currentLine(),
          "column "
              + json.currentLocation().getColumnNr()
              + ": bad JSON: "
              + Json.describe(e)
              + ". An array is loaded only once it is whole");
    }
  }

  /** Files that were joined have an array each. */
  private boolean isElement(JsonToken token) throws BadFile {
    JsonStreamContext around =
        token.isStructStart() ? json.getParsingContext().getParent() : json.getParsingContext();
    if (around.inRoot() && token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
      throw new BadFile(currentLine(), "more follows the array");
    }
    return !around.inRoot();
  }

  private void readElement(JsonToken token) throws IOException {
    before =
        new ResumePoint(
            json.currentTokenLocation().getCharOffset(), number++, ResumePoint.Encoding.UTF8);
    line = currentLine();
    record = token == JsonToken.START_OBJECT ? fields.read(json) : null;
    other = record == null ? Json.read(json, token) : null;
    end = json.currentLocation().getCharOffset();
    if (end - before.offset() > LineCursor.MAX_LENGTH) {
      throw LineCursor.tooLong(line);
    }
  }

  private long currentLine() {
    return (long) json.currentLocation().getLineNr() + skipped;
  }

  @Override
  public RawRecord parse() {
    if (record == null) {
      throw BadRecord.of(text(), "is not an object. Each record of the array must be a {...}");
    }
    return record;
  }

  @Override
  public String text() {
    return Json.write(record == null ? other : record.fields());
  }

  @Override
  public long line() {
    return number;
  }

  @Override
  public BadFile fault(String reason) {
    return new BadFile(
        "record " + number + " of the array, in " + new BadFile(line, reason).getMessage());
  }

  @Override
  ResumePoint before() {
    return before;
  }

  @Override
  public long end() {
    return end;
  }

  @Override
  public boolean hasEndMarker() {
    return true;
  }

  @Override
  public boolean endsInMidLine() {
    return false;
  }

  @Override
  public ResumePoint resume() {
    return unfinished != null
        ? unfinished
        : new ResumePoint(end, number, ResumePoint.Encoding.UTF8);
  }
}
