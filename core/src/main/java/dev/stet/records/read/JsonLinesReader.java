package dev.stet.records.read;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.stet.files.Json;
import dev.stet.records.value.BadRecord;
import java.io.IOException;

/** Reads JSON Lines, which has one object on each line. */
final class JsonLinesReader extends RecordReader {
  private static final String ONE_A_LINE =
      "JSON Lines has one whole {...} on each line. jq -c turns other JSON into that";

  private final JsonFields fields = new JsonFields();
  private final FileFormat format;

  JsonLinesReader(LineCursor lines, FileFormat format, ResumePoint from) throws IOException {
    super(lines);
    this.format = format;
    lines.skipTo(from);
  }

  @Override
  boolean nextRow() throws IOException {
    while (lines.next()) {
      if (!lines.isTerminated()) {
        unfinished = lines.before();
      }
      if (lines.firstByte() >= 0 && !format.passesOver(lines)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public RawRecord parse() {
    if (lines.firstByte() != '{') {
      throw BadRecord.of(text(), "is not an object. " + ONE_A_LINE);
    }
    try (JsonParser json = lines.json()) {
      json.nextToken();
      RawRecord raw = fields.read(json);
      if (json.nextToken() != null) {
        throw new JsonParseException(json, "more follows the object. " + ONE_A_LINE);
      }
      return raw;
    } catch (IOException e) {
      String column =
          e instanceof JsonProcessingException error && error.getLocation() != null
              ? "column " + error.getLocation().getColumnNr() + ": "
              : "";
      String advice = text().strip().equals("{") ? ". " + ONE_A_LINE : "";
      throw new BadRecord(column + "bad JSON: " + Json.describe(e) + advice);
    }
  }

  @Override
  public String text() {
    return lines.anyText();
  }

  @Override
  public long line() {
    return lines.number();
  }

  @Override
  ResumePoint before() {
    return lines.before();
  }

  @Override
  public long start() {
    return lines.startOffset();
  }

  @Override
  public boolean hasEndMarker() {
    return true;
  }
}
