package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Credentials, profiles, proxies and certificates work as they do for the AWS CLI. */
class BucketAccessIT extends InBucket {
  private static final String BY_PROFILE =
      "unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; export HOME=$PWD AWS_CONFIG_FILE=config; ";
  private static final String KEYS =
      "aws_access_key_id = %s\naws_secret_access_key = %s\n"
          .formatted(TestBucket.KEY, TestBucket.SECRET);
  private static final String ROLE =
      "[default]\nregion = us-east-1\nrole_arn = %s\nsource_profile = base\n[profile base]\n%s"
          .formatted(TestBucket.ROLE, KEYS);

  @Test
  void theGuidesPolicyIsEnoughForPartsStateAndDeletes() throws Exception {
    String guide = Files.readString(CHECKOUT.resolve("docs/guides/bucket.md"));
    Credentials least =
        TestBucket.session(
            guide.split("```json|```\n", -1)[2].replace(":::survey", ":::" + bucket.name));
    String as =
        "export AWS_ACCESS_KEY_ID=%s AWS_SECRET_ACCESS_KEY=%s AWS_SESSION_TOKEN=%s; "
            .formatted(least.accessKeyId(), least.secretAccessKey(), least.sessionToken());
    job(MIRROR.replace("/in\"", "/incoming\"").replace("/out\"", "/web\"") + STATE);
    bucket.put("incoming/long", "a".repeat(33 << 20));
    bucket.put("incoming/short", "b");
    assertThat(ok(as + "stet apply --json").counts("processed", 2).err()).doesNotContain("warn");
    bucket.remove("incoming/long");
    ok(as + "stet apply --json").counts("deleted", 1);
    assertThat(bucket.tree("web")).isEqualTo(Map.of("short", "B"));
    assertThat(sh(as + bucket.named("stet apply --src s3://BUCKET/in")).exits(5).err())
        .contains("permission denied");
  }

  @Test
  void anObjectThatIsForbiddenBecauseItIsMissingIsMissing() throws Exception {
    job(MIRROR + STATE);
    bucket.proxy.rule =
        (request, server) -> {
          String answer = server.ask(request);
          return answer.startsWith("HTTP/1.1 404")
              ? FaultyProxy.error(403, "AccessDenied")
              : answer;
        };
    ok("stet apply --json").counts("processed", 2);
    failAlways("index.stet ", (_, _) -> FaultyProxy.error(403, "AccessDenied"));
    assertThat(sh("stet plan").exits(5).err()).contains("index.stet: permission denied");
  }

  @Test
  void aPublicSourceNeedsNoAccountAndTheOutputsKeepTheirs() throws Exception {
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*",
          "Action": ["s3:ListBucket", "s3:GetObject"], "Resource": ["arn:aws:s3:::%1$s", "arn:aws:s3:::%1$s/in/*"]}]}
        """;
    TestBucket.client.putBucketPolicy(
        request -> request.bucket(bucket.name).policy(policy.formatted(bucket.name)));
    assertThat(sh(BY_PROFILE + "stet apply --out output").exits(5).err()).contains("anonymous");
    ok(BY_PROFILE + "stet apply --out output --anonymous");
    assertThat(read("output/a")).isEqualTo("A");

    job(MIRROR + "anonymous = true\n");
    failAlways(
        "/in/",
        (request, server) ->
            request.contains("Authorization")
                ? FaultyProxy.error(403, "Signed")
                : server.ask(request));
    ok("stet apply");
    assertThat(bucket.tree("out")).isEqualTo(FRESH);

    bucket.put("in/rows.csv", "id\n1\n");
    job(
        "[records]\nfrom = 's3://BUCKET/in/*.csv'\nto = 'w.db'\ntable = 't'\nkey = 'id'\nanonymous = true\n");
    ok(BY_PROFILE + "stet apply --json").counts("inserted", 1);
  }

  @Test
  void theRequesterPaysOnlyIfTheJobSaysSo() throws Exception {
    bucket.proxy.rule =
        (request, server) ->
            request.contains("x-amz-request-payer: requester")
                ? server.ask(request)
                : FaultyProxy.error(403, "AccessDenied");
    assertThat(sh("stet apply").exits(5).err()).contains("requester-pays");
    job("requester-pays = true\ncache = 's3://BUCKET/cache'\n" + STATE + "[steps.one]\n" + MIRROR);
    assertThat(ok("stet apply").err()).doesNotContain("denied");
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
    assertThat(bucket.names("cache")).isNotEmpty();

    bucket.put("rows/1.csv", "id\n1\n");
    job("[records]\nfrom = 's3://BUCKET/rows'\nto = 'w.db'\ntable = 't'\nkey = 'id'\n");
    ok("stet apply --requester-pays --json").counts("inserted", 1);
  }

  @Test
  void aRoleIsAssumedThroughTheSameProxyAndAuthority() throws Exception {
    write("config", ROLE);
    try (FaultyProxy tls = TestBucket.overTls(root);
        FaultyProxy proxy = new FaultyProxy(tls.port())) {
      proxy.atHead = head -> hasPassword(head) ? null : refusalOfAProxy();
      String apply = "AWS_MAX_ATTEMPTS=1 AWS_ENDPOINT_URL=" + tls.url() + " stet apply";
      assertThat(sh(apply).exits(5).err()).contains("is not trusted", "AWS_CA_BUNDLE");
      assertThat(sh("AWS_CA_BUNDLE=store.key " + apply).exits(5).err())
          .contains("cannot read the certificates in store.key");

      String through = "AWS_CA_BUNDLE=ca.pem HTTPS_PROXY=me:%s@127.0.0.1:" + proxy.port() + " ";
      assertThat(sh(through.formatted("wrong-word") + apply).exits(5).err())
          .contains("the proxy wants a password")
          .doesNotContain("wrong-word");
      ok(BY_PROFILE + through.formatted("p%40ss") + apply);
      assertThat(tls.requests.getFirst()).as("the request for the role").startsWith("POST / ");
      assertThat(proxy.requests).hasSameSizeAs(tls.requests);
      assertThat(bucket.tree("out")).isEqualTo(FRESH);

      ok("no_proxy=other.test,127.0.0.1 " + through.formatted("wrong-word") + apply);
    }
  }

  @Test
  void aPlainProxyGetsItsPasswordWithEachUpload() throws Exception {
    assertThat(sh("http_proxy=ftp://me:hidden@127.0.0.1 stet apply --debug").exits(5).err())
        .contains("HTTP_PROXY is not the address")
        .doesNotContain("hidden");
    try (FaultyProxy proxy = new FaultyProxy(bucket.proxy.port())) {
      proxy.atHead = head -> hasPassword(head) ? null : refusalOfAProxy();
      ok("http_proxy=http://me:p%40ss@127.0.0.1:" + proxy.port() + " stet apply");
      assertThat(proxy.requests).anyMatch(line -> line.startsWith("PUT " + bucket.proxy.url()));
    }
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
  }

  private static boolean hasPassword(String head) {
    return head.contains(
        Base64.getEncoder().encodeToString("me:p@ss".getBytes(StandardCharsets.UTF_8)));
  }

  private static String refusalOfAProxy() {
    return "HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm=\"test\"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
  }

  @Test
  void aProfileGivesTheEndpointTheTriesAndTheStyleOfAddress() throws Exception {
    String profile =
        "[profile work]\n%sendpoint_url = http://localhost:%d\nmax_attempts = 2\n"
            .formatted(KEYS, bucket.proxy.port());
    // Every request goes to this proxy, so none can reach another host.
    String apply =
        BY_PROFILE
            + "unset AWS_ENDPOINT_URL; http_proxy=%1$s https_proxy=%1$s AWS_DEFAULT_PROFILE=work stet apply"
                .formatted(bucket.proxy.url());
    write("config", profile);
    ok(apply);
    assertThat(bucket.tree("out")).isEqualTo(FRESH);

    write("config", profile + "s3 =\n  addressing_style = virtual\n");
    bucket.proxy.requests.clear();
    bucket.proxy.rule = (_, _) -> FaultyProxy.error(503, "SlowDown");
    sh(apply).exits(5);
    assertThat(bucket.proxy.requests)
        .filteredOn(line -> line.contains("prefix=in"))
        .hasSize(2)
        .allMatch(line -> line.startsWith("GET http://" + bucket.name + ".localhost:"));
  }

  @Test
  void aProfileThatIsMissingOrBrokenStopsTheRun() throws Exception {
    write("config", "region = nowhere\n");
    assertThat(sh(BY_PROFILE + "stet apply").exits(5).err())
        .contains("cannot read config", "line 1");
    assertThat(sh("AWS_PROFILE=typo stet apply").exits(5).err())
        .contains("no AWS profile \"typo\"");
    assertThat(bucket.proxy.requests).isEmpty();
  }

  @Test
  void aSessionOfAwsLoginIsUsed() throws Exception {
    Credentials session = TestBucket.session(null);
    write("config", "[default]\nregion = us-east-1\nlogin_session = me\n");
    write(
        ".aws/login/cache/" + ok("printf me | sha256sum").out().substring(0, 64) + ".json",
        """
        {"clientId": "c", "dpopKey": "k", "refreshToken": "r", "accessToken": {"accountId": "0",
          "accessKeyId": "%s", "secretAccessKey": "%s", "sessionToken": "%s", "expiresAt": "%s"}}
        """
            .formatted(
                session.accessKeyId(),
                session.secretAccessKey(),
                session.sessionToken(),
                session.expiration()));
    ok(BY_PROFILE + "stet apply");
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          login_session = me | aws login
          sso_start_url = http://127.0.0.1;sso_region = us-east-1;sso_account_id = 0;sso_role_name = r | aws sso login
          credential_process = false | process
          """)
  void aProfileThatFailsIsNamedAndNoOtherIdentityIsTaken(String keys, String words)
      throws Exception {
    write("config", "[default]\nregion = us-east-1\n" + keys.replace(';', '\n'));
    String container = "AWS_CONTAINER_CREDENTIALS_FULL_URI=" + bucket.proxy.url();
    assertThat(sh(BY_PROFILE + container + " stet apply").exits(5).err().toLowerCase(Locale.ROOT))
        .contains("the aws profile \"default\"", words);
    assertThat(bucket.proxy.requests).isEmpty();
  }

  @Test
  void aRoleThatIsDeniedSaysSo() throws Exception {
    write("config", ROLE);
    failAlways(
        "POST",
        (_, _) ->
            FaultyProxy.answer(
                    "<ErrorResponse><Error><Code>AccessDenied</Code><Message>not authorized to assume</Message></Error></ErrorResponse>")
                .replace("200 OK", "403 No"));
    assertThat(sh(BY_PROFILE + "stet apply").exits(5).err())
        .contains("not authorized to assume", "trust policy");
  }
}
