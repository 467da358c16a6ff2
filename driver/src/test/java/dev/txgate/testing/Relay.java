package dev.txgate.testing;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A TCP relay between a driver and its server. It sees each statement on its way, and can replace it or cut the
 * connection. Unlike a {@link Spy} it is no wrapper, so txgate takes the paths that it takes on the bare driver.
 */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final TestDatabase db;
    private final URI server;
    private final AtomicInteger roundTrips = new AtomicInteger();
    private volatile Hook hook = sql -> sql;
    private volatile boolean dropsAnswer;

    /** Returns the statement to send in place of the given one, or null to cut the connection. */
    @FunctionalInterface
    public interface Hook {
        String replace(String sql) throws InterruptedException;
    }

    public Relay(TestDatabase db) throws IOException, SQLException {
        this.db = db;
        server = URI.create(db.url().substring("jdbc:".length()));
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket upstream = new Socket(server.getHost(), server.getPort());
                client.setTcpNoDelay(true);
                upstream.setTcpNoDelay(true);
                AtomicBoolean asked = new AtomicBoolean();
                inBackground(() -> requests(client, upstream, asked));
                inBackground(() -> answers(upstream, client, asked));
            }
        });
    }

    /** Returns the real driver's URL through the relay. */
    public String url() throws SQLException {
        String plain = switch (db.engine()) {
            case POSTGRESQL -> "sslmode=disable&gssEncMode=disable";
            case MYSQL -> "sslMode=DISABLED&allowPublicKeyRetrieval=true";
            default -> "sslMode=disable";
        };
        return db.url(plain).replace(server.getAuthority(), "127.0.0.1:" + listener.getLocalPort());
    }

    public void onStatement(Hook newHook) {
        hook = newHook;
    }

    /** Cuts the connection once the server has answered, and before the driver hears it. */
    public void dropNextAnswer() {
        dropsAnswer = true;
    }

    /** Returns the number of round trips since the last call. A message that gets no answer, as on closing, is none. */
    public int takeRoundTrips() {
        return roundTrips.getAndSet(0);
    }

    private void requests(Socket client, Socket upstream, AtomicBoolean asked) throws Exception {
        try (client;
                upstream) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(client.getInputStream()));
            OutputStream out = new BufferedOutputStream(upstream.getOutputStream(), 1 << 16);
            boolean postgres = db.engine() == Engine.POSTGRESQL;
            if (postgres) {
                int length = in.readInt();
                out.write(ByteBuffer.allocate(length)
                        .putInt(length)
                        .put(in.readNBytes(length - 4))
                        .array());
            }
            while (true) {
                if (in.available() == 0) {
                    out.flush();
                }
                byte[] message = postgres ? postgresMessage(in) : mysqlPacket(in);
                if (message == null) {
                    return;
                }
                asked.set(true);
                out.write(message);
            }
        }
    }

    /** A Parse message has the statement's name, its text and its parameters' types. A Query has only the text. */
    private byte[] postgresMessage(DataInputStream in) throws Exception {
        byte type = in.readByte();
        String body = new String(in.readNBytes(in.readInt() - 4), StandardCharsets.ISO_8859_1);
        if (type == 'P' || type == 'Q') {
            int start = type == 'P' ? body.indexOf(0) + 1 : 0;
            int end = body.indexOf(0, start);
            String sql = hook.replace(body.substring(start, end));
            if (sql == null) {
                return null;
            }
            body = body.substring(0, start) + sql + body.substring(end);
        }
        return ByteBuffer.allocate(body.length() + 5)
                .put(type)
                .putInt(body.length() + 4)
                .put(body.getBytes(StandardCharsets.ISO_8859_1))
                .array();
    }

    /** A command is the first packet of its sequence. In a query, two bytes about attributes may precede the text. */
    private byte[] mysqlPacket(DataInputStream in) throws Exception {
        int header = Integer.reverseBytes(in.readInt());
        String body = new String(in.readNBytes(header & 0xffffff), StandardCharsets.ISO_8859_1);
        if (header >>> 24 == 0 && body.charAt(0) == 3) {
            int start = body.charAt(1) == 0 ? 3 : 1;
            String sql = hook.replace(body.substring(start));
            if (sql == null) {
                return null;
            }
            body = body.substring(0, start) + sql;
        }
        return ByteBuffer.allocate(body.length() + 4)
                .putInt(Integer.reverseBytes((header & 0xff000000) | body.length()))
                .put(body.getBytes(StandardCharsets.ISO_8859_1))
                .array();
    }

    private void answers(Socket upstream, Socket client, AtomicBoolean asked) throws IOException {
        try (client;
                upstream) {
            byte[] buffer = new byte[1 << 16];
            for (int n; (n = upstream.getInputStream().read(buffer)) > 0; ) {
                if (asked.getAndSet(false)) {
                    roundTrips.incrementAndGet();
                }
                if (dropsAnswer) {
                    dropsAnswer = false;
                    return;
                }
                client.getOutputStream().write(buffer, 0, n);
            }
        }
    }

    private interface Task {
        void run() throws Exception;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // One side has hung up.
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
