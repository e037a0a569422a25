package dev.stet.store.s3;

import dev.stet.job.StetException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Chooses the proxy for an address as the AWS CLI does. The SDK reads only one variable for both
 * schemes, and takes no suffixes in {@code no_proxy}.
 */
record Proxies(Map<String, String> variables) {
  /** The proxy's address has a port, and may have a user and a password. */
  Optional<URI> of(URI target) {
    String name = target.getScheme() + "_proxy";
    String proxy = variable(name);
    if (proxy.isEmpty()) {
      return ofJava(target);
    }
    return isExempt(target) ? Optional.empty() : Optional.of(parse(name, proxy));
  }

  private String variable(String name) {
    return variables
        .getOrDefault(name, variables.getOrDefault(name.toUpperCase(Locale.ROOT), ""))
        .strip();
  }

  private boolean isExempt(URI target) {
    String host = "." + String.valueOf(target.getHost()).toLowerCase(Locale.ROOT);
    return Stream.of(variable("no_proxy").toLowerCase(Locale.ROOT).split(",", -1))
        .map(each -> each.strip().replaceFirst("^[.]*", "."))
        .anyMatch(
            suffix ->
                suffix.equals(".*")
                    || host.endsWith(suffix)
                    || (host + ":" + target.getPort()).endsWith(suffix));
  }

  private static URI parse(String name, String text) {
    try {
      URI given = new URI(text.contains("://") ? text : "http://" + text).parseServerAuthority();
      String scheme = given.getScheme().toLowerCase(Locale.ROOT);
      if (given.getHost() != null && scheme.matches("https?")) {
        String user = given.getRawUserInfo() == null ? "" : given.getRawUserInfo() + "@";
        int port = given.getPort() >= 0 ? given.getPort() : scheme.equals("http") ? 80 : 443;
        return new URI(scheme + "://" + user + given.getHost() + ":" + port);
      }
    } catch (URISyntaxException _) {
      // Its message would show the password.
    }
    throw new StetException(
        StetException.Kind.CANNOT_RUN,
        name.toUpperCase(Locale.ROOT)
            + " is not the address of a proxy. Write it as http://USER:PASSWORD@HOST:PORT, with %40 for an @ in the password.");
  }

  /** A program that uses the library may name its proxy in Java's properties. */
  private static Optional<URI> ofJava(URI target) {
    return Stream.ofNullable(ProxySelector.getDefault())
        .flatMap(selector -> selector.select(target).stream().limit(1))
        .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
        .map(proxy -> (InetSocketAddress) proxy.address())
        .map(address -> URI.create("http://" + address.getHostString() + ":" + address.getPort()))
        .findFirst();
  }
}
