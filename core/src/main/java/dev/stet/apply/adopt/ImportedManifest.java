package dev.stet.apply.adopt;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.stet.files.Causes;
import dev.stet.files.Json;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.TextFile;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.job.StetException;
import dev.stet.process.Facts;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON manifest that the usual Python script for such a job keeps. */
public final class ImportedManifest {
  private static final int HASH_BYTES = 16;

  /** {@code facts} is a JSON object, or empty. */
  record ImportedRow(String hash, String recipe, Instant processedAt, String facts) {}

  private final Map<String, ImportedRow> rows = new HashMap<>();
  private String latestRecipe = "";
  private Instant latest = Instant.MIN;

  private ImportedManifest() {}

  public static ImportedManifest read(Path file, Path directory, Path src) throws IOException {
    ImportedManifest manifest = new ImportedManifest();

    Map<Path, Optional<String>> folders = new HashMap<>();
    try (InputStream in = TextFile.openRegular(file);
        JsonParser parser = new JsonFactory().createParser(in)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw refusal(file, "it must be one JSON object, keyed by input path");
      }
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
          throw refusal(
              file,
              "the value of \"" + key + "\" must be an object with hash, recipe and processed_at");
        }
        ImportedRow row = manifest.row(file, key, Json.readObject(parser));
        // A script that ran on Windows wrote its separators.
        Path path =
            Names.resolve(
                    directory,
                    Files.exists(Names.resolve(directory, key)) ? key : key.replace('\\', '/'))
                .normalize();
        folders
            .computeIfAbsent(
                Objects.requireNonNullElse(path.getParent(), path),
                folder -> RealPaths.nameUnder(src, folder))
            .ifPresent(folder -> manifest.rows.put(Names.join(folder, Names.last(path)), row));
      }
    } catch (JsonProcessingException e) {
      throw refusal(
          file,
          (e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ")
              + e.getOriginalMessage());
    } catch (IOException e) {
      throw refusal(file, Causes.of(e));
    }
    if (manifest.rows.isEmpty()) {
      throw refusal(
          file,
          "none of its keys is a path in src "
              + Names.whole(src)
              + ", as seen from "
              + Names.whole(directory));
    }
    return manifest;
  }

  @Nullable ImportedRow find(String input) {
    return rows.get(input);
  }

  /** Why this record does not vouch for the file; null if it does. */
  @Nullable String objection(ImportedRow row, Path file) throws IOException {
    if (!row.recipe.equals(latestRecipe)) {
      return "it was made by the recipe " + row.recipe + ", not by the latest, " + latestRecipe;
    }
    return HexFormat.of()
            .formatHex(Fingerprinter.plain(file, HASH_BYTES))
            .equalsIgnoreCase(row.hash)
        ? null
        : "its content differs from the recorded hash";
  }

  private ImportedRow row(Path file, String key, Map<String, Object> fields) {
    if (!(fields.get("hash") instanceof String hash) || !hash.matches("\\p{XDigit}{32}")) {
      throw refusal(
          file, "the hash of \"" + key + "\" must be 32 hex digits: BLAKE2b with 16 bytes");
    }
    Instant at = instant(fields.get("processed_at"));
    if (at == null) {
      throw refusal(
          file,
          "the processed_at of \"" + key + "\" must be a time such as 2026-08-01T02:00:00+00:00");
    }
    String recipe = String.valueOf(fields.getOrDefault("recipe", ""));
    if (at.isAfter(latest)) {
      latest = at;
      latestRecipe = recipe;
    }
    Object count = fields.get("rows");
    return new ImportedRow(
        hash, recipe, at, count == null ? "" : Facts.write(Map.of("rows", count)));
  }

  /** Seconds since 1970, or ISO 8601, in UTC if it has no offset. */
  private static @Nullable Instant instant(@Nullable Object value) {
    if (value instanceof BigDecimal seconds) {
      return Instant.ofEpochMilli((long) (seconds.doubleValue() * 1000));
    }
    String text =
        String.valueOf(value)
            .strip()
            .replaceFirst("^(.{10}) ", "$1T")
            .replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2");
    try {
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parse(text.length() == 10 ? text + "T00:00" : text);
      return time.isSupported(ChronoField.INSTANT_SECONDS)
          ? Instant.from(time)
          : LocalDateTime.from(time).toInstant(ZoneOffset.UTC);
    } catch (DateTimeParseException _) {
      return null;
    }
  }

  private static StetException refusal(Path file, String why) {
    return new StetException(
        StetException.Kind.INVALID_JOB,
        "cannot adopt from "
            + file
            + ": "
            + why
            + ". Nothing was recorded. Correct the file, or run adopt without --from, which compares the times of inputs and outputs.");
  }
}
