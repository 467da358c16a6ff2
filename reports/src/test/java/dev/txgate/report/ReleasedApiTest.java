package dev.txgate.report;

import dev.txgate.testing.ReleasedApi;
import org.junit.jupiter.api.Test;

class ReleasedApiTest {
    @Test
    void codeWrittenForTheLastReleaseStillWorks() throws Exception {
        ReleasedApi.assertKeptByModuleOf(Report.class);
    }
}
