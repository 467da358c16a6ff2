package dev.txgate.internal.catalog;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What to read of a catalog. Names are in lower case, but for those of the schemas.
 *
 * @param tables those that checks name
 * @param words all names in the checks, since one may be a schema's
 * @param schemas those that must be covered; null for all
 * @param lockTable the name of a table that is looked for in every schema, or null
 * @param earlier a catalog of the same database, whose unchanging parts need not be read or kept again
 */
public record CatalogRequest(
        Set<String> tables,
        Set<String> words,
        @Nullable Set<String> schemas,
        @Nullable String lockTable,
        @Nullable Catalog earlier) {
    public static final CatalogRequest EVERYTHING = new CatalogRequest(Set.of(), Set.of(), null, null, null);

    public CatalogRequest covering(@Nullable Set<String> more) {
        return new CatalogRequest(tables, words, more, lockTable, earlier);
    }
}
