package dev.txgate.joins;

import dev.txgate.testing.ReleasedApi;
import org.junit.jupiter.api.Test;

class ReleasedApiTest {
    @Test
    void codeWrittenForTheLastReleaseStillWorks() throws Exception {
        ReleasedApi.assertKeptByModuleOf(DuckDbEngine.class);
    }
}
