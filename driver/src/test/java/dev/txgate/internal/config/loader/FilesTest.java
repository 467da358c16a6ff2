package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.Check;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.yaml.ParserLimits;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("try") // a class loader is held open without being named
class FilesTest extends LoaderFixture {
    @Test
    void thePublicEntryPointReadsFilesAndTheThreadsClassPath() throws Exception {
        Path file = write("classes/own.yaml", checkNamed("a"));
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = useClassPath(file.getParent())) {
            Thread.currentThread().setContextClassLoader(loader);

            assertThat(ConfigurationLoader.load(file.toString(), validator).checks())
                    .hasSize(1);
            assertThat(ConfigurationLoader.load("classpath:/own.yaml", validator)
                            .checks())
                    .extracting(Check::origin)
                    .containsExactly("classpath:own.yaml:1");
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @Test
    void theDefaultIsTheClassPathAndThenTheWorkingFolder() throws Exception {
        assertRefusal(() -> loadFrom(null))
                .contains("there is no txgate.yaml on the class path nor txgate.yaml", "set txgate.config");

        write("txgate.yaml", checkNamed("working"));
        assertThat(checksFrom(null)).containsExactly("working");

        try (URLClassLoader unused = useClassPath(jar(Map.of("txgate.yaml", checkNamed("packaged"))))) {
            assertThat(checksFrom(null)).containsExactly("packaged");
        }
    }

    @Test
    void aFolderGivesItsYamlFilesInOrderWithoutHiddenOnes() throws Exception {
        write("rules/b.YML", checkNamed("b"));
        write("rules/a.yaml", checkNamed("a"));
        write("rules/sub/c.yaml", checkNamed("c"));
        write("rules/..data/a.yaml", checkNamed("a"));
        write("rules/._a.yaml", "\0");
        write("rules/notes.txt", "Not YAML: [");

        assertThat(checksFrom("rules")).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            checks/*.yaml         | a
            checks\\*.yaml        | a
            checks/**/*.yaml      | a c
            checks/*.{yaml,yml}   | a b
            */sub/?.yaml          | c
            checks                | a b c
            ../conf/checks/b.yml  | b
            [old]/d.yaml          | d
            """)
    void anIncludeIsRelativeToTheFileThatNamesIt(String include, String names) throws Exception {
        write("conf/main.yaml", "include: ['" + include + "']");
        write("conf/checks/a.yaml", checkNamed("a"));
        write("conf/checks/b.yml", checkNamed("b"));
        write("conf/checks/sub/c.yaml", checkNamed("c"));
        write("conf/[old]/d.yaml", checkNamed("d"));

        assertThat(checksFrom("conf/main.yaml")).containsExactly(names.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gone.yaml            | there is no gone.yaml
            gone/*.yaml          | there is no gone
            docs/*.yaml          | docs holds nothing that matches 'docs/*.yaml'
            docs                 | docs holds no .yaml or .yml file
            docs/[a.yaml         | is malformed
            *a*a*a*a*a*a*a*a*a   | is too complex
            classpath:gone.yaml  | there is no gone.yaml on the class path
            classpath:*.yaml     | the root of the class path cannot be listed
            classpath:../a.yaml  | it leads out of the class path
            """)
    void anIncludeThatFindsNothingIsRefused(String include, String cause) throws Exception {
        write("docs/notes.txt", "");

        assertRefusal(() -> loadSettings("include: '" + include + "'")).contains("a.yaml:1: ", cause);
    }

    @Test
    void aFileIsReadOnceHoweverOftenItIsIncluded() throws Exception {
        write("b.yaml", "include: [a.yaml, ./b.yaml]\n" + checkNamed("b"));

        assertThat(loadSettings("include: ['*.yaml', b.yaml]").checks())
                .extracting(Check::name)
                .containsExactly("c", "b");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void linksAreFollowedOnceAndABrokenOneIsRefused() throws Exception {
        Path file = write("rules/a.yaml", checkNamed("a"));
        Files.createSymbolicLink(folder.resolve("rules/same.yaml"), file);
        Files.createSymbolicLink(folder.resolve("rules/loop"), file.getParent());
        assertThat(checksFrom("rules")).containsExactly("a");

        Files.createSymbolicLink(folder.resolve("rules/broken.yaml"), folder.resolve("gone"));
        assertRefusal(() -> loadFrom("rules")).contains("rules/broken.yaml: cannot be read (no such file)");
    }

    @Test
    void aPatternOnTheClassPathSearchesEveryJarAndFolder() throws Exception {
        Path jar = jar(Map.of(
                "db/", "",
                "db/main.yaml", "include: checks/*.yaml",
                "db/checks/", "",
                "db/checks/a.yaml", checkNamed("a"),
                "db/checks/sub/c.yaml", checkNamed("c")));
        write("my classes/db/checks/b.yaml", checkNamed("b"));

        try (URLClassLoader unused = useClassPath(jar, folder.resolve("my classes"))) {
            assertThat(checksFrom("classpath:db/main.yaml")).containsExactly("a", "b");
            assertThat(checksFrom("classpath:db/checks/")).containsExactly("a", "b", "c");
        }
    }

    @Test
    void listsAddUpAndSingleValuesMayComeFromAnyFile() throws Exception {
        write("b.yaml", "mask: phone\ntrust: {triggers: y}\ntimeout: 60s\nmaxKeys: 5");

        Configuration loaded = loadSettings("include: b.yaml\nmask: email\ntrust: {triggers: x}\ntimeout: 1m");

        assertThat(loaded.mask()).containsExactly("email", "phone");
        assertThat(loaded.trust().triggers().names()).containsOnly("x", "y");
        assertThat(loaded.timeout()).isEqualTo(Duration.ofMinutes(1));
        assertThat(loaded.maxKeys()).isEqualTo(5);
    }

    @Test
    void filesThatDisagreeOrShareANameAreRefusedWithBothPlaces() throws Exception {
        write("b.yaml", "timeout: 5s\n" + checkNamed("c"));

        assertRefusal(() -> loadSettings("include: b.yaml\ntimeout: 1s"))
                .contains("b.yaml:1: timeout has another value at a.yaml:2")
                .contains("b.yaml:2: the name 'c' is already used at a.yaml:3");
    }

    @Test
    void anIncludedFileCannotSwitchTheChecksOff() throws Exception {
        write("b.yaml", "mode: off");

        assertRefusal(() -> loadSettings("include: b.yaml"))
                .endsWith("b.yaml:1: mode is changed by an included file; set it in the main file");
    }

    @Test
    void moreThanAThousandFilesAreRefused() throws Exception {
        for (int i = 0; i < ParserLimits.FILES; i++) {
            write("rules/" + i + ".yaml", checkNamed("c" + i));
        }
        assertThat(checksFrom("rules")).hasSize(ParserLimits.FILES);

        write("rules/more.yaml", "");
        assertRefusal(() -> loadFrom("rules")).contains("more than 1000 files");
    }

    private Path jar(Map<String, String> entries) throws IOException {
        Path jar = folder.resolve("app.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, String> each : entries.entrySet()) {
                out.putNextEntry(new JarEntry(each.getKey()));
                out.write(each.getValue().getBytes(StandardCharsets.UTF_8));
            }
        }
        return jar;
    }

    private URLClassLoader useClassPath(Path... roots) throws IOException {
        URL[] urls = new URL[roots.length];
        for (int i = 0; i < roots.length; i++) {
            urls[i] = roots[i].toUri().toURL();
        }
        URLClassLoader loader = new URLClassLoader(urls, null);
        classPath = List.of(loader);
        return loader;
    }
}
