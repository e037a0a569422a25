package dev.stet.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * A bucket of its own on a real S3 server, which stet reaches through a {@link FaultyProxy}. The
 * server ends with this JVM.
 */
final class TestBucket implements AutoCloseable {
  static final String KEY = "tester";
  static final String SECRET = "not-a-real-secret";
  static final String ROLE = "arn:aws:iam::000000000000:role/test";
  private static Process server;
  private static URI endpoint;
  static S3Client client;
  final String name = "b" + UUID.randomUUID();
  final FaultyProxy proxy;

  TestBucket() throws Exception {
    this(false);
  }

  TestBucket(boolean objectLock) throws Exception {
    startTheServer();
    client.createBucket(request -> request.bucket(name).objectLockEnabledForBucket(objectLock));
    proxy = new FaultyProxy(endpoint.getPort());
  }

  private static synchronized void startTheServer() throws Exception {
    if (server == null) {
      Outside.needServers();
      Outside.need("minio");
      server =
          new ProcessBuilder(
                  InProject.CHECKOUT.resolve("cli/src/test/sh/with-s3").toString(),
                  "sh",
                  "-c",
                  "echo \"$AWS_ENDPOINT_URL\"; cat")
              .redirectErrorStream(true)
              .start();
      endpoint = URI.create(server.inputReader().readLine());
      client =
          S3Client.builder()
              .endpointOverride(endpoint)
              .forcePathStyle(true)
              .region(Region.US_EAST_1)
              .credentialsProvider(() -> AwsBasicCredentials.create(KEY, SECRET))
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .build();
    }
  }

  /** The start of a line for sh, after which stet finds this server and no other. */
  String variables() {
    return "export AWS_ENDPOINT_URL=%s AWS_ACCESS_KEY_ID=%s AWS_SECRET_ACCESS_KEY=%s AWS_EC2_METADATA_DISABLED=true AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null TMPDIR=$PWD/tmp; mkdir -p tmp; "
        .formatted(proxy.url(), KEY, SECRET);
  }

  /** Temporary credentials from the server itself, which a policy may limit. */
  static Credentials session(String policy) {
    try (StsClient tokens =
        StsClient.builder()
            .endpointOverride(endpoint)
            .region(Region.US_EAST_1)
            .credentialsProvider(() -> AwsBasicCredentials.create(KEY, SECRET))
            .build()) {
      return tokens
          .assumeRole(request -> request.roleArn(ROLE).roleSessionName("test").policy(policy))
          .credentials();
    }
  }

  /** Another way to the server, over TLS. The certificate's authority is left in ca.pem. */
  static FaultyProxy overTls(Path folder) throws Exception {
    Outside.need("openssl");
    String steps =
        """
        key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
        openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem
        openssl req -x509 $key -subj /CN=store -keyout store.key -out store.pem -CA ca.pem -CAkey ca.key \\
          -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false
        openssl pkcs12 -export -inkey store.key -in store.pem -out store.p12 -passout pass:test
        """;
    Outside.run(new ProcessBuilder("sh", "-ec", steps).directory(folder.toFile())).exits(0);
    char[] password = "test".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(folder.resolve("store.p12").toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return new FaultyProxy(endpoint.getPort(), tls.getServerSocketFactory());
  }

  /** Puts this bucket's address in the place of each "s3://BUCKET". */
  String named(String text) {
    return text.replace("s3://BUCKET", "s3://" + name);
  }

  /** The lock's age goes by the store's clock, so an old date stands for the wait. */
  void expireTheLock() {
    proxy.rule =
        (request, store) ->
            request.lines().findFirst().orElseThrow().contains("index.stet")
                ? store
                    .ask(request)
                    .replaceFirst(
                        "(?i)last-modified:.*", "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT")
                : store.ask(request);
  }

  void put(String key, String text) {
    put(key, text.getBytes(StandardCharsets.UTF_8));
  }

  void put(String key, byte[] content) {
    client.putObject(request -> request.bucket(name).key(key), RequestBody.fromBytes(content));
  }

  byte[] get(String key) {
    return client.getObjectAsBytes(request -> request.bucket(name).key(key)).asByteArray();
  }

  void remove(String key) {
    client.deleteObject(request -> request.bucket(name).key(key));
  }

  List<String> names(String folder) {
    return client
        .listObjectsV2Paginator(request -> request.bucket(name).prefix(folder + "/"))
        .contents()
        .stream()
        .map(object -> object.key().substring(folder.length() + 1))
        .toList();
  }

  Map<String, String> tree(String folder) {
    return names(folder).stream()
        .collect(
            Collectors.toMap(
                each -> each,
                each -> new String(get(folder + "/" + each), StandardCharsets.UTF_8)));
  }

  int openUploads(String key) {
    return client
        .listMultipartUploads(request -> request.bucket(name).prefix(key))
        .uploads()
        .size();
  }

  @Override
  public void close() throws IOException {
    proxy.close();
  }
}
