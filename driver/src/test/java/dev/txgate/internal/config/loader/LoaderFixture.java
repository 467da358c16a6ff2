package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.reader.CheckValidator;
import dev.txgate.internal.config.yaml.ClassPathResource;
import dev.txgate.internal.config.yaml.FileResource;
import dev.txgate.internal.config.yaml.ResourceLocator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Loads files from a temporary working folder, with an empty class path. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class LoaderFixture {
    @TempDir
    Path folder;

    CheckValidator validator = check -> {};
    List<ClassLoader> classPath = List.of();

    static String checkNamed(String name) {
        return "checks: [{name: " + name + ", query: SELECT 1}]\n";
    }

    Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    Configuration loadFrom(String location) throws GateException {
        return ConfigurationLoader.load(
                location,
                validator,
                new ResourceLocator(new ClassPathResource(classPath, ""), new FileResource(folder)));
    }

    List<String> checksFrom(String location) throws GateException {
        return loadFrom(location).checks().stream().map(Check::name).toList();
    }

    Configuration load(String yaml) throws IOException, GateException {
        write("a.yaml", yaml);
        return loadFrom("a.yaml");
    }

    /** Loads settings that start on line 1, with a check after them. */
    Configuration loadSettings(String yaml) throws IOException, GateException {
        return load(yaml + "\n" + checkNamed("c"));
    }

    /** Loads a check whose further keys start on line 3. */
    Check loadCheck(String keys) throws IOException, GateException {
        return load("- name: c\n  query: SELECT 1\n" + keys.indent(2)).checks().get(0);
    }

    /** Asserts that the action ends in TG003, and goes on with its message, in which paths are relative. */
    AbstractStringAssert<?> assertRefusal(ThrowingCallable action) {
        GateException refusal = catchThrowableOfType(GateException.class, action);
        assertThat((Throwable) refusal).as("the refusal").isNotNull();
        assertThat(refusal.getSQLState()).isEqualTo("TG003");
        String separator = folder.getFileSystem().getSeparator();
        return assertThat(refusal.getMessage().replace(folder + separator, "").replace(separator, "/"));
    }
}
