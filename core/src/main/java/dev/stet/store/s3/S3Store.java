package dev.stet.store.s3;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;

import dev.stet.files.IoSupplier;
import dev.stet.files.Names;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.job.StetException;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.BucketAccess;
import dev.stet.store.bucket.ObjectStore;
import dev.stet.store.bucket.UploadParts;
import dev.stet.store.s3.WholeBody.NotAsStoredException;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.utils.Md5Utils;

/** One bucket, through the AWS SDK. */
public final class S3Store implements ObjectStore {
  /** One request copies at most 5 GB. */
  private static final long MOST_COPIED_BYTES = 5_000_000_000L;

  /** The JDK's table lacks the files of streamed video. */
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "m3u8", "application/vnd.apple.mpegurl",
          "ts", "video/mp2t",
          "mpd", "application/dash+xml",
          "m4s", "video/iso.segment",
          "vtt", "text/vtt");

  private final S3Client client;
  private final String bucket;
  private final ReplacedVersions versions;
  private volatile boolean listsOnlyFolders;
  private volatile boolean wantsBareTags;

  private S3Store(S3Client client, String bucket) {
    this.client = client;
    this.bucket = bucket;
    versions = new ReplacedVersions(client, bucket);
  }

  public static ObjectStore open(BucketAccess access) {
    try {
      return new S3Store(S3Clients.create(access), access.bucket());
    } catch (SdkException | IllegalArgumentException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot connect to s3://"
              + access.bucket()
              + ": "
              + e.getMessage()
              + ". Check the AWS variables and profile.",
          e);
    }
  }

  @Override
  public void list(String prefix, Consumer<ListedFile> each) throws IOException {
    String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
    if (!listsOnlyFolders) {
      try {
        listAll(prefix, each);
        return;
      } catch (IOException e) {
        // A directory bucket takes only a prefix that ends in a slash.
        if (folder.equals(prefix) || !S3Errors.has(e, HTTP_BAD_REQUEST, HTTP_NOT_IMPLEMENTED)) {
          throw e;
        }
        listsOnlyFolders = true;
      }
    }
    listAll(
        folder,
        object -> {
          if (object.name().startsWith(prefix)) {
            each.accept(object);
          }
        });
  }

  private void listAll(String prefix, Consumer<ListedFile> each) throws IOException {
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
    HeadObjectResponse head =
        ifPresent(key, () -> client.headObject(request -> request.bucket(bucket).key(key)));
    if (head == null) {
      return null;
    }
    return head.contentLength() == null || isWeak(head.eTag())
        ? lookInListing(key)
        : listed(key, head.contentLength(), head.lastModified(), head.eTag());
  }

  private @Nullable ListedFile lookInListing(String key) throws IOException {
    List<ListedFile> found = new ArrayList<>();
    list(key, found::add);
    return found.stream().filter(object -> object.name().equals(key)).findAny().orElse(null);
  }

  @Override
  public <T> T read(ListedFile object, Receiver<T> receiver) throws IOException {
    try {
      return readAsStored(object, receiver);
    } catch (NotAsStoredException _) {
      // Google's and Cloudflare's stores unpack an object for a client that does not accept gzip.
    }
    try {
      return ScopedValue.where(Transport.ACCEPTS_GZIP, true)
          .call(() -> readAsStored(object, receiver));
    } catch (NotAsStoredException _) {
      throw new FileSystemException(
          address(object.name()),
          null,
          "the store does not send the "
              + object.size()
              + " bytes that it lists. Check for a proxy that alters content, and run again.");
    }
  }

  /** The answer's tag tells of a change. Not every store heeds a condition. */
  private <T> T readAsStored(ListedFile object, Receiver<T> receiver) throws IOException {
    String key = object.name();
    T taken =
        get(
            key,
            (answer, body) -> {
              if (isWeak(answer.eTag())) {
                throw new NotAsStoredException();
              }
              if (!bare(answer.eTag()).equals(object.tag())) {
                throw new ChangedWhileReadException(address(key));
              }
              return receiver.take(new WholeBody(body, object.size()));
            });
    if (taken == null) {
      throw new ChangedWhileReadException(address(key));
    }
    return taken;
  }

  @Override
  public @Nullable Document readDocument(String key) throws IOException {
    return get(
        key,
        (answer, body) -> {
          Instant now =
              answer
                  .sdkHttpResponse()
                  .firstMatchingHeader("Date")
                  .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                  .orElseGet(Instant::now);
          return new Document(
              new WholeBody(body, null).readAllBytes(),
              bare(answer.eTag()),
              Duration.between(answer.lastModified(), now));
        });
  }

  private <T> @Nullable T get(String key, ResponseTransformer<GetObjectResponse, T> taker)
      throws IOException {
    return ifPresent(
        key,
        () ->
            client.getObject(
                request -> request.bucket(bucket).key(key),
                (answer, body) -> {
                  try {
                    return taker.transform(answer, body);
                  } catch (IOException e) {
                    // Closing the body would read it to its end.
                    body.abort();
                    throw e;
                  }
                }));
  }

  @Override
  public String write(String key, Slice content) throws IOException {
    try (SliceBody body = new SliceBody(content)) {
      PutObjectRequest request = put(key, body.forRequest()).contentType(mediaType(key)).build();
      return bare(send(key, () -> client.putObject(request, body.forRequest())).eTag());
    }
  }

  @Override
  public void writeDocument(String key, byte[] content) throws IOException {
    RequestBody body = RequestBody.fromBytes(content);
    PutObjectRequest request = put(key, body).build();
    send(key, () -> client.putObject(request, body));
  }

  private PutObjectRequest.Builder put(String key, RequestBody body) throws IOException {
    return PutObjectRequest.builder().bucket(bucket).key(key).contentMD5(md5(body));
  }

  @Override
  public @Nullable String writeIf(String key, String tag, byte[] content) throws IOException {
    boolean wasBare = wantsBareTags;
    String written = putIf(key, tag.isEmpty() || wasBare ? tag : '"' + tag + '"', content);
    if (written == null && !tag.isEmpty() && !wasBare) {
      // Ceph and Spaces refuse a tag in quotes, even the right one.
      ListedFile now = look(key);
      if (now != null && now.tag().equals(tag)) {
        written = putIf(key, tag, content);
        wantsBareTags = written != null;
      }
    }
    return written;
  }

  private @Nullable String putIf(String key, String match, byte[] content) throws IOException {
    RequestBody body = RequestBody.fromBytes(content);
    PutObjectRequest request =
        put(key, body)
            .ifNoneMatch(match.isEmpty() ? "*" : null)
            .ifMatch(match.isEmpty() ? null : match)
            .build();
    try {
      PutObjectResponse answer = send(key, () -> client.putObject(request, body));
      versions.wrote(key, answer.versionId());
      return bare(answer.eTag());
    } catch (IOException e) {
      if (S3Errors.isMissing(e)
          || S3Errors.has(e, HTTP_PRECON_FAILED, HTTP_CONFLICT, HTTP_NOT_IMPLEMENTED)) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public void copy(String key, String newKey) throws IOException {
    ListedFile object = look(key);
    if (object != null && object.size() > MOST_COPIED_BYTES) {
      UploadParts.write(
          this,
          newKey,
          object.size(),
          (upload, number, from, length) -> {
            UploadPartCopyRequest request =
                UploadPartCopyRequest.builder()
                    .sourceBucket(bucket)
                    .sourceKey(key)
                    .copySourceRange("bytes=" + from + "-" + (from + length - 1))
                    .destinationBucket(bucket)
                    .destinationKey(newKey)
                    .uploadId(upload)
                    .partNumber(number)
                    .build();
            return send(key, () -> client.uploadPartCopy(request)).copyPartResult().eTag();
          });
      return;
    }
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
    remove(key, () -> client.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  @Override
  public String beginUpload(String key) throws IOException {
    return send(
            key,
            () ->
                client.createMultipartUpload(
                    request -> request.bucket(bucket).key(key).contentType(mediaType(key))))
        .uploadId();
  }

  @Override
  public String uploadPart(String key, String upload, int number, Slice content)
      throws IOException {
    try (SliceBody body = new SliceBody(content)) {
      UploadPartRequest request =
          UploadPartRequest.builder()
              .bucket(bucket)
              .key(key)
              .uploadId(upload)
              .partNumber(number)
              .contentMD5(md5(body.forRequest()))
              .build();
      return send(key, () -> client.uploadPart(request, body.forRequest())).eTag();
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
  public void abortUpload(String key, String upload) throws IOException {
    remove(
        key,
        () ->
            client.abortMultipartUpload(
                request -> request.bucket(bucket).key(key).uploadId(upload)));
  }

  @Override
  public void close() {
    client.close();
  }

  private <T> T send(String key, IoSupplier<T> exchange) throws IOException {
    try {
      return exchange.get();
    } catch (SdkException e) {
      throw S3Errors.of(address(key), e);
    }
  }

  private <T> @Nullable T ifPresent(String key, IoSupplier<T> exchange) throws IOException {
    try {
      return send(key, exchange);
    } catch (IOException e) {
      // Under a policy that limits listing to some prefixes, S3 forbids what is merely missing.
      if (S3Errors.isMissing(e)
          || (S3Errors.has(e, HTTP_FORBIDDEN) && lookInListing(key) == null)) {
        return null;
      }
      throw e;
    }
  }

  private void remove(String key, IoSupplier<?> exchange) throws IOException {
    try {
      send(key, exchange);
    } catch (IOException e) {
      if (!S3Errors.isMissing(e)) {
        throw e;
      }
    }
  }

  /** Over TLS the signature does not cover a body, and Object Lock demands a checksum. */
  private @Nullable String md5(RequestBody body) throws IOException {
    return S3Clients.takesMd5(bucket)
        ? Md5Utils.md5AsBase64(body.contentStreamProvider().newStream())
        : null;
  }

  private static @Nullable String mediaType(String key) {
    String name = Names.name(key);
    return MEDIA_TYPES.getOrDefault(
        Names.extension(name).toLowerCase(Locale.ROOT),
        URLConnection.guessContentTypeFromName(name));
  }

  /** A listing may give milliseconds where a header gives whole seconds. */
  static ListedFile listed(String key, long size, Instant modified, String tag) {
    return new ListedFile(
        key, size, TimeUnit.SECONDS.toNanos(modified.getEpochSecond()), null, bare(tag));
  }

  private static String bare(String tag) {
    return tag.replace("\"", "");
  }

  /** Such a tag marks an answer that was altered on the way. */
  private static boolean isWeak(String tag) {
    return tag.startsWith("W/");
  }

  private String address(String key) {
    return "s3://" + bucket + "/" + key;
  }
}
