package dev.stet.store.s3;

import dev.stet.files.Names;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.job.StetException;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.ObjectStore;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URLConnection;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** One bucket, through the AWS SDK. */
public final class S3Store implements ObjectStore {
  private static final int PRECONDITION_FAILED = 412;

  @FunctionalInterface
  private interface Exchange<T> {
    T run() throws IOException;
  }

  private final S3Client client;
  private final String bucket;

  private S3Store(S3Client client, String bucket) {
    this.client = client;
    this.bucket = bucket;
  }

  public static ObjectStore open(String bucket) {
    try {
      return new S3Store(S3Clients.create(), bucket);
    } catch (SdkException | IllegalArgumentException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot connect to s3://"
              + bucket
              + ": "
              + e.getMessage()
              + ". Check the AWS variables and profile.",
          e);
    }
  }

  @Override
  public void list(String prefix, Consumer<ListedFile> each) throws IOException {
    String token = null;
    do {
      ListingPage page = new ListingPage();
      // XML cannot hold every character that a key can, so the keys are asked for encoded.
      ListObjectsV2Request request =
          ListObjectsV2Request.builder()
              .bucket(bucket)
              .prefix(prefix)
              .encodingType(EncodingType.URL)
              .continuationToken(token)
              .overrideConfiguration(more -> more.putExecutionAttribute(ListingPage.WANTED, page))
              .build();
      send(prefix, () -> client.listObjectsV2(request));
      if (!page.isLast() && (page.nextToken().isEmpty() || page.nextToken().equals(token))) {
        throw new FileSystemException(
            address(prefix),
            null,
            "the store's listing ends early. Check AWS_ENDPOINT_URL, and run again.");
      }
      page.objects.forEach(each);
      token = page.isLast() ? null : page.nextToken();
    } while (token != null);
  }

  @Override
  public @Nullable ListedFile look(String key) throws IOException {
    return sendIfPresent(
            key,
            () -> {
              HeadObjectResponse head =
                  client.headObject(request -> request.bucket(bucket).key(key));
              return listed(key, head.contentLength(), head.lastModified(), head.eTag());
            })
        .orElse(null);
  }

  @Override
  public <T> T read(String key, String tag, Receiver<T> receiver) throws IOException {
    return sendIfPresent(
            key,
            () ->
                client.getObject(
                    request -> request.bucket(bucket).key(key).ifMatch(quoted(tag)),
                    (answer, body) -> {
                      // Not every store heeds the condition.
                      if (!bare(answer.eTag()).equals(tag)) {
                        throw new ChangedWhileReadException(address(key));
                      }
                      return receiver.take(new WholeBody(body, answer.contentLength()));
                    }))
        .orElseThrow(() -> new ChangedWhileReadException(address(key)));
  }

  @Override
  public @Nullable Document readDocument(String key) throws IOException {
    return sendIfPresent(
            key,
            () ->
                client.getObject(
                    request -> request.bucket(bucket).key(key),
                    (answer, body) -> {
                      Instant now =
                          answer
                              .sdkHttpResponse()
                              .firstMatchingHeader("Date")
                              .map(
                                  date ->
                                      DateTimeFormatter.RFC_1123_DATE_TIME.parse(
                                          date, Instant::from))
                              .orElseGet(Instant::now);
                      return new Document(
                          new WholeBody(body, answer.contentLength()).readAllBytes(),
                          bare(answer.eTag()),
                          Duration.between(answer.lastModified(), now));
                    }))
        .orElse(null);
  }

  @Override
  public String write(String key, Slice content) throws IOException {
    try (SliceBody body = new SliceBody(content)) {
      String type = URLConnection.guessContentTypeFromName(Names.name(key));
      return bare(
          send(
                  key,
                  () ->
                      client.putObject(
                          request -> request.bucket(bucket).key(key).contentType(type),
                          body.forRequest()))
              .eTag());
    }
  }

  @Override
  public @Nullable String writeIf(String key, String tag, byte[] content) throws IOException {
    PutObjectRequest request =
        PutObjectRequest.builder()
            .bucket(bucket)
            .key(key)
            .ifNoneMatch(tag.isEmpty() ? "*" : null)
            .ifMatch(tag.isEmpty() ? null : quoted(tag))
            .build();
    return sendIfPresent(
            key, () -> bare(client.putObject(request, RequestBody.fromBytes(content)).eTag()))
        .orElse(null);
  }

  @Override
  public void copy(String key, String newKey) throws IOException {
    send(
        key,
        () ->
            client.copyObject(
                request ->
                    request
                        .sourceBucket(bucket)
                        .sourceKey(key)
                        .destinationBucket(bucket)
                        .destinationKey(newKey)));
  }

  @Override
  public void delete(String key) throws IOException {
    send(key, () -> client.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  @Override
  public String beginUpload(String key) throws IOException {
    String type = URLConnection.guessContentTypeFromName(Names.name(key));
    return send(
            key,
            () ->
                client.createMultipartUpload(
                    request -> request.bucket(bucket).key(key).contentType(type)))
        .uploadId();
  }

  @Override
  public String uploadPart(String key, String upload, int number, Slice content)
      throws IOException {
    try (SliceBody body = new SliceBody(content)) {
      return send(
              key,
              () ->
                  client.uploadPart(
                      request ->
                          request.bucket(bucket).key(key).uploadId(upload).partNumber(number),
                      body.forRequest()))
          .eTag();
    }
  }

  @Override
  public String completeUpload(String key, String upload, List<String> partTags)
      throws IOException {
    List<CompletedPart> parts =
        IntStream.range(0, partTags.size())
            .mapToObj(i -> CompletedPart.builder().partNumber(i + 1).eTag(partTags.get(i)).build())
            .toList();
    return bare(
        send(
                key,
                () ->
                    client.completeMultipartUpload(
                        request ->
                            request
                                .bucket(bucket)
                                .key(key)
                                .uploadId(upload)
                                .multipartUpload(whole -> whole.parts(parts))))
            .eTag());
  }

  @Override
  public void abortUploads(String key) throws IOException {
    // MinIO lists uploads only for a whole key, and S3 takes that as a prefix.
    for (MultipartUpload upload :
        send(
            key,
            () ->
                client
                    .listMultipartUploadsPaginator(request -> request.bucket(bucket).prefix(key))
                    .uploads()
                    .stream()
                    .filter(each -> each.key().equals(key))
                    .toList())) {
      var _ =
          sendIfPresent(
              key,
              () ->
                  client.abortMultipartUpload(
                      request -> request.bucket(bucket).key(key).uploadId(upload.uploadId())));
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private <T> T send(String key, Exchange<T> exchange) throws IOException {
    try {
      return exchange.run();
    } catch (SdkException e) {
      throw S3Errors.of(address(key), e);
    }
  }

  /** It is empty if the object is missing, or if a condition fails or meets another in a race. */
  private <T> Optional<T> sendIfPresent(String key, Exchange<T> exchange) throws IOException {
    return send(
        key,
        () -> {
          try {
            return Optional.of(exchange.run());
          } catch (AwsServiceException e) {
            if (S3Errors.isMissing(e)
                || e.statusCode() == PRECONDITION_FAILED
                || e.statusCode() == HttpURLConnection.HTTP_CONFLICT) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  /** A listing may give milliseconds where a header gives whole seconds. */
  static ListedFile listed(String key, long size, Instant modified, String tag) {
    return new ListedFile(
        key, size, TimeUnit.SECONDS.toNanos(modified.getEpochSecond()), null, bare(tag));
  }

  private static String bare(String tag) {
    return tag.replace("\"", "");
  }

  private static String quoted(String tag) {
    return '"' + tag + '"';
  }

  private String address(String key) {
    return "s3://" + bucket + "/" + key;
  }
}
