package dev.txgate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.ApiSignatures;
import dev.txgate.testing.ReleasedApi;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles two versions of a type, to show that the API check tells a break from an addition. */
class ApiBreaksTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            public class A {}                                 | class A {}
            public class A {}                                 | public final class A {}
            public class A {}                                 | public class A { public A(int n) {} }
            public class A implements Cloneable {}            | public class A {}
            public class A extends Exception {}               | public class A extends Error {}
            public class A<T> {}                              | public class A<T extends Number> {}
            public class A { protected void m() {} }          | public class A { void m() {} }
            public class A { public void m() {} }             | public class A { public final void m() {} }
            public class A { public void m() {} }             | public class A { public static void m() {} }
            public class A { public void m(int... n) {} }     | public class A { public void m(int[] n) {} }
            public class A { public void m() {} }             | public class A { public void m() throws Exception {} }
            public interface A { Class<Long> m(); }           | public interface A { Class<Byte> m(); }
            public interface A { String STATE = "a"; }        | public interface A { String STATE = "b"; }
            public enum A { X, Y }                            | public enum A { X }
            public record A(int x) {}                         | public record A(int x, int y) {}
            """)
    void aRemovalOrAChangeIsABreak(String released, String current) throws Exception {
        assertThat(breaks(released, current)).anyMatch(line -> line.startsWith("removed or changed: A: "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            public interface A {}      | public interface A { void run(); }
            public interface A {}      | public interface A extends Runnable {}
            public abstract class A {} | public abstract class A { protected abstract void run(); }
            """)
    void aNewAbstractMethodIsABreak(String released, String current) throws Exception {
        assertThat(breaks(released, current))
                .singleElement()
                .asString()
                .matches("new abstract method: A: \\w+ abstract void run\\(\\)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            public class A { void m() {} }     | public class A implements Cloneable { public void n() {} }
            public interface A {}              | public interface A { default void m() {} }
            public enum A { X }                | public enum A { X, Y }
            public abstract class A { A() {} } | public abstract class A { A() {} public abstract void m(); }
            class A {}                         | public interface A { void m(); }
            public sealed interface A { enum B implements A {} } \
            | public sealed interface A { int ordinal(); enum B implements A {} }
            """)
    void anyOtherAdditionIsAllowed(String released, String current) throws Exception {
        assertThat(breaks(released, current)).isEmpty();
    }

    private List<String> breaks(String released, String current) throws IOException, ClassNotFoundException {
        return ReleasedApi.breaks(signatures(released), signatures(current));
    }

    private List<String> signatures(String source) throws IOException, ClassNotFoundException {
        Path classes = Files.createTempDirectory(folder, "version");
        String file = Files.writeString(classes.resolve("A.java"), source).toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classes.toString(), file))
                .isZero();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            return ApiSignatures.of(loader.loadClass("A"));
        }
    }
}
