package dev.txgate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.txgate");

    /** The top floor first. */
    private static final List<String> FLOORS = List.of(
            "dev.txgate.spring..",
            "dev.txgate.micrometer..",
            "dev.txgate",
            "dev.txgate.internal.jdbc..",
            "dev.txgate.internal.gate..",
            "dev.txgate.internal.join..",
            "dev.txgate.internal.audit..",
            "dev.txgate.internal.config..",
            "dev.txgate.internal.metric..",
            "dev.txgate.internal.dialect..",
            "dev.txgate.internal.sql..",
            "dev.txgate.internal.timer..",
            "dev.txgate.api..");

    @Test
    void aPackageUsesOnlyThoseBelowIt() {
        List<String> above = new ArrayList<>(FLOORS.subList(0, 1));
        for (String floor : FLOORS.subList(1, FLOORS.size())) {
            noClasses()
                    .that()
                    .resideInAPackage(floor)
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above.toArray(String[]::new))
                    .allowEmptyShould(true)
                    .check(MAIN);
            above.add(floor);
        }
    }

    @Test
    void everyClassIsOnAFloor() {
        noClasses()
                .should()
                .resideOutsideOfPackages(FLOORS.toArray(String[]::new))
                .check(MAIN);
    }

    @Test
    void onlyTheSqlPackageUsesTheParser() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.txgate.internal.sql")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("net.sf.jsqlparser..")
                .check(MAIN);
    }
}
