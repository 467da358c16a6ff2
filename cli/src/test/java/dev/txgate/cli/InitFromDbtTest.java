package dev.txgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;

class InitFromDbtTest {
    private static final String PROPERTIES = """
            version: 2
            sources:
              - name: crm
                schema: public
                tables: [{name: buyers, identifier: buyer}]
            models:
              - name: sales
                config: {alias: sale}
                tests:
                  - unique: {column_name: "id || status"}
                columns:
                  - name: id
                    tests: [unique, not_null, dbt_utils.not_constant]
                  - name: status
                    data_tests:
                      - accepted_values:
                          arguments: {values: [paid, "it's", NO]}
                          config: &mild {severity: warn}
                      - not_null:
                          config: {where: "id > 2", <<: *mild}
                      - not_null: {config: {where: "id > {{ var('n') }}"}}
                      - unique: {config: {error_if: ">10"}}
                  - name: buyer_id
                    tests:
                      - relationships: {to: "source('crm', 'buyers')", field: id}
              - name: buyer
                config: {schema: marts}
                columns: [{name: id, tests: [not_null]}]
              - name: not_built
                columns: [{name: id, tests: [not_null]}]
            """;

    @OnEngines({Engine.H2, Engine.POSTGRESQL})
    void aProjectsTestsBecomeChecksAndTheRestIsListed(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE buyer (id INT PRIMARY KEY)",
                "CREATE TABLE sale (id INT, status VARCHAR(9), buyer_id INT)",
                "INSERT INTO buyer VALUES (1)",
                "INSERT INTO sale VALUES (1, NULL, 1), (2, 'NO', NULL), (3, 'lost', 1), (4, NULL, 7)");
        Path project = db.folder().resolve("project");
        Files.writeString(Files.createDirectories(project.resolve("marts/shop")).resolve("schema.yml"), PROPERTIES);
        Files.writeString(Files.createDirectories(project.resolve("tests")).resolve("own.sql"), "SELECT 1");
        Files.writeString(project.resolve("dbt_project.yml"), "name: shop\nmodel-paths: [marts]\n");
        Path config = db.folder().resolve("txgate.yaml");

        assertThat(Use.on(db, config, "init", "--dbt", project).exits(0).out())
                .containsSubsequence(
                        "own.sql: a test in SQL",
                        "schema.yml:10: unique on sale",
                        "dbt_utils.not_constant",
                        "has Jinja",
                        "error_if",
                        "a schema or versions",
                        "not_null on not_built",
                        "Wrote 5 checks")
                .hasLineCount(8);
        assertThat(Use.on(db, config, "run", "--format", "json").exits(1).json().get("results"))
                .map(result ->
                        result.get("name").asText() + " " + result.get("status").asText() + " " + result.get("value"))
                .containsExactly(
                        "unique_sale_id pass 0",
                        "not_null_sale_id pass 0",
                        "accepted_values_sale_status warn 1",
                        "not_null_sale_status warn 1",
                        "relationships_sale_buyer_id fail 1");
        assertThat(Use.on(db, config, "init", "--force", "--dbt", db.folder())
                        .exits(2)
                        .err())
                .contains("dbt_project.yml");
    }
}
