package dev.txgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.contentOf;

import dev.txgate.testing.Shop;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application server can unload an application that has used txgate. */
class UnloadingTest {
    @Test
    void nothingKeepsTheClassLoaderOnceAllIsClosedAndDeregistered(@TempDir Path folder) throws Exception {
        Path config = Files.writeString(
                folder.resolve("txgate.yaml"),
                "reload: 1s\naudit: {table: txgate_result, record: all}\n" + Shop.POSITIVE);
        Path output = folder.resolve("output");
        // In a new JVM, no thread of the JDK's has been started by an earlier test.
        Process server = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Host.class.getName(),
                        config.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();

        assertThat(server.waitFor()).as(() -> contentOf(output.toFile())).isZero();
    }

    /** Deploys the application, with a copy of txgate of its own, and waits until that is gone. */
    static final class Host {
        private Host() {}

        public static void main(String[] args) throws Exception {
            // The server's own drivers start threads and make static exceptions, which keep the loader of their first
            // caller.
            try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
                Throwable unused = catchThrowable(() -> connection.prepareStatement("nonsense"));
            }
            WeakReference<ClassLoader> loader = deploy(args[0]);
            // Java 17 itself keeps the last record class whose equals, hashCode or toString was linked.
            record Next(String name) {}
            System.out.println(new HashSet<>(List.of(new Next("a"), new Next("a"))));
            for (int i = 0; i < 100 && loader.get() != null; i++) {
                System.gc();
                Thread.sleep(200);
            }
            if (loader.get() != null) {
                throw new AssertionError("The loader stays. Threads: "
                        + Thread.getAllStackTraces().keySet());
            }
        }

        private static WeakReference<ClassLoader> deploy(String config) throws Exception {
            List<URL> own = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                own.add(Path.of(entry).toUri().toURL());
            }
            ClassLoader libraries = new ClassLoader(Host.class.getClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    if (name.matches("(dev.txgate|net.sf|com.github|com.zaxxer|org.snakeyaml)\\..*")) {
                        throw new ClassNotFoundException(name);
                    }
                    return super.loadClass(name, resolve);
                }
            };
            try (URLClassLoader loader = new URLClassLoader(own.toArray(URL[]::new), libraries)) {
                Thread.currentThread().setContextClassLoader(loader);
                loader.loadClass(Application.class.getName())
                        .getMethod("start", String.class)
                        .invoke(null, config);
                return new WeakReference<>(loader);
            } finally {
                Thread.currentThread().setContextClassLoader(null);
            }
        }
    }

    /** Uses txgate, and cleans up as an application should. */
    public static final class Application {
        private Application() {}

        public static void start(String config) throws Exception {
            Class.forName("dev.txgate.TxGateDriver");
            String url = "jdbc:txgate:h2:mem:unloading;txgate.config=" + config;
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, total INT)");
                statement.execute("INSERT INTO orders VALUES (1, 1)");
            }
            DriverManager.deregisterDriver(DriverManager.getDriver(url));
        }
    }
}
