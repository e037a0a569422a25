package dev.stet.store.s3;

import dev.stet.job.StetException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileLocation;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;

/** The settings of the AWS CLI. A variable comes before the chosen profile's key. */
record AwsProfile(String name, Map<String, String> keys) {
  static AwsProfile chosen() {
    Optional<String> named =
        ProfileFileSystemSetting.AWS_PROFILE
            .getNonDefaultStringValue()
            .filter(text -> !text.isEmpty())
            .or(() -> variable("AWS_DEFAULT_PROFILE"));
    String name = named.orElse("default");
    Optional<Profile> profile = files().profile(name);
    // The SDK would go on without it, to another account or another store.
    if (profile.isEmpty() && !name.equals("default")) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "there is no AWS profile \""
              + name
              + "\". Check AWS_PROFILE and AWS_DEFAULT_PROFILE, or add it with `aws configure`.");
    }
    return new AwsProfile(name, profile.map(Profile::properties).orElse(Map.of()));
  }

  private static ProfileFile files() {
    try {
      return ProfileFile.defaultProfileFile();
    } catch (IllegalArgumentException | IllegalStateException | UncheckedIOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot read "
              + ProfileFileLocation.configurationFilePath()
              + " or "
              + ProfileFileLocation.credentialsFilePath()
              + ": "
              + e.getMessage()
              + ". Correct that file.",
          e);
    }
  }

  /** The first of these variables that is set. An empty one counts as unset. */
  static Optional<String> variable(String... names) {
    return Stream.of(names)
        .map(name -> System.getenv().getOrDefault(name, ""))
        .filter(text -> !text.isEmpty())
        .findFirst();
  }

  /** A key that is nested under {@code s3} is given as {@code s3.KEY}. */
  Optional<String> get(String key, String... variables) {
    return variable(variables)
        .or(() -> Optional.ofNullable(keys.get(key)).filter(text -> !text.isEmpty()));
  }

  boolean hasAny(String... names) {
    return Stream.of(names).anyMatch(keys::containsKey);
  }

  /** The keys may hold secrets. */
  @Override
  public String toString() {
    return "the AWS profile \"" + name + "\"";
  }
}
