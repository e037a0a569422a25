package dev.stet.cli;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/**
 * Stands on loopback in front of an HTTP server, notes each request, and lets a test change the
 * answers.
 */
final class FaultyProxy implements AutoCloseable {
  /** Gives the answer to a request. Messages are whole, with one character for each byte. */
  @FunctionalInterface
  interface Rule {
    String answer(String request, Server server) throws Exception;
  }

  @FunctionalInterface
  interface Server {
    String ask(String request) throws IOException;
  }

  static final Rule FAITHFUL = (request, server) -> server.ask(request);

  /** The first line of each request. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  volatile Rule rule = FAITHFUL;

  /** Sees a request's head before its body is asked for. An answer, if it gives one, ends it. */
  volatile UnaryOperator<String> atHead = _ -> null;

  private final ServerSocket socket;
  private final int serverPort;

  FaultyProxy(int serverPort) throws IOException {
    this(serverPort, ServerSocketFactory.getDefault());
  }

  FaultyProxy(int serverPort, ServerSocketFactory sockets) throws IOException {
    this.serverPort = serverPort;
    socket = sockets.createServerSocket(0, 200, InetAddress.getLoopbackAddress());
    Thread.ofPlatform().daemon().start(this::accept);
  }

  static String answer(String body, String... headers) {
    return "HTTP/1.1 200 OK\r\nConnection: close\r\n%sContent-Length: %d\r\n\r\n%s"
        .formatted(
            Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()),
            body.length(),
            body);
  }

  /** The request or the answer without its body. */
  static String head(String message) {
    return message.substring(0, message.indexOf("\r\n\r\n"));
  }

  static String error(int status, String code) {
    String body = "<Error><Code>%s</Code><Message>planted</Message></Error>".formatted(code);
    return "HTTP/1.1 %d Error\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(status, body.length(), body);
  }

  String url() {
    return (socket instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + port();
  }

  int port() {
    return socket.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = socket.accept();
        Thread.ofPlatform().daemon().start(() -> serve(client));
      }
    } catch (IOException _) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      InputStream in = new BufferedInputStream(client.getInputStream());
      StringBuilder head = new StringBuilder();
      while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
        head.append((char) in.readNBytes(1)[0]);
      }
      String early = atHead.apply(head.toString());
      if (early != null) {
        client.getOutputStream().write(early.getBytes(StandardCharsets.ISO_8859_1));
        return;
      }
      if (head.indexOf("CONNECT ") == 0) {
        requests.add(head.substring(0, head.indexOf("\r\n")));
        tunnel(client);
        return;
      }
      if (head.toString().toLowerCase(Locale.ROOT).contains("100-continue")) {
        client
            .getOutputStream()
            .write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(StandardCharsets.ISO_8859_1));
      }
      Matcher length = Pattern.compile("(?im)^content-length: (\\d+)").matcher(head);
      String body =
          new String(
              in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0),
              StandardCharsets.ISO_8859_1);
      requests.add(head.substring(0, head.indexOf("\r\n")));
      String request =
          head.toString()
                  .replaceAll("(?im)^(expect|connection):.*\r\n", "")
                  .replaceFirst("\r\n", "\r\nConnection: close\r\n")
              + body;
      client
          .getOutputStream()
          .write(rule.answer(request, this::ask).getBytes(StandardCharsets.ISO_8859_1));
    } catch (Exception _) {
      // The client sees a broken connection.
    }
  }

  /** A tunnel leads to this proxy's own server, whatever was asked for. */
  private void tunnel(Socket client) throws IOException {
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.UTF_8));
      Thread.ofPlatform()
          .daemon()
          .start(
              new FutureTask<>(() -> client.getInputStream().transferTo(server.getOutputStream())));
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  private String ask(String request) throws IOException {
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      server.getOutputStream().write(request.getBytes(StandardCharsets.ISO_8859_1));
      return new String(server.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }
}
