package dev.txgate;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** Looks at the jar and the pom as they are published. */
class PackagingIT {
    private final String jarPath = System.getProperty("packaged.jar");

    @Test
    void theJarHoldsOnlyItsOwnPackagesAndTheParsersLicence() throws Exception {
        try (JarFile jar = new JarFile(jarPath)) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
                    .allMatch(name -> name.startsWith("dev/txgate/") || name.startsWith("META-INF/"))
                    .noneMatch(name -> name.contains("com.github.jsqlparser"))
                    .contains("META-INF/licenses/jsqlparser/LICENSE", "META-INF/licenses/jsqlparser/NOTICE");
        }
    }

    @Test
    void theRelocatedParserParses() throws Exception {
        Object statement = Class.forName("dev.txgate.internal.shaded.jsqlparser.parser.CCJSqlParserUtil")
                .getMethod("parse", String.class)
                .invoke(null, "select 1 from t");

        assertThat(statement).hasToString("SELECT 1 FROM t");
    }

    @Test
    void theManifestNamesTheModuleAndTheVersion() throws Exception {
        try (JarFile jar = new JarFile(jarPath)) {
            Attributes manifest = jar.getManifest().getMainAttributes();

            assertThat(manifest.getValue("Automatic-Module-Name")).isEqualTo("dev.txgate");
            assertThat(jarPath).endsWith("-" + manifest.getValue("Implementation-Version") + ".jar");
        }
    }

    @Test
    void thePublishedPomDoesNotDependOnTheParser() throws Exception {
        assertThat(Files.readString(Path.of("dependency-reduced-pom.xml")))
                .contains("<artifactId>snakeyaml-engine</artifactId>")
                .doesNotContain("<artifactId>jsqlparser</artifactId>");
    }
}
