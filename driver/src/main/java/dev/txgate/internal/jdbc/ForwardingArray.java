package dev.txgate.internal.jdbc;

import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Forwards the calls of an array. */
abstract class ForwardingArray implements Array {
    final Array delegate;

    ForwardingArray(Array delegate) {
        this.delegate = delegate;
    }

    abstract @Nullable ResultSet wrap(@Nullable ResultSet result);

    @Override
    public void free() throws SQLException {
        delegate.free();
    }

    @Override
    public Object getArray() throws SQLException {
        return delegate.getArray();
    }

    @Override
    public Object getArray(Map<String, Class<?>> types) throws SQLException {
        return delegate.getArray(types);
    }

    @Override
    public Object getArray(long index, int count) throws SQLException {
        return delegate.getArray(index, count);
    }

    @Override
    public Object getArray(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return delegate.getArray(index, count, types);
    }

    @Override
    public int getBaseType() throws SQLException {
        return delegate.getBaseType();
    }

    @Override
    public String getBaseTypeName() throws SQLException {
        return delegate.getBaseTypeName();
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        return wrap(delegate.getResultSet());
    }

    @Override
    public @Nullable ResultSet getResultSet(Map<String, Class<?>> types) throws SQLException {
        return wrap(delegate.getResultSet(types));
    }

    @Override
    public @Nullable ResultSet getResultSet(long index, int count) throws SQLException {
        return wrap(delegate.getResultSet(index, count));
    }

    @Override
    public @Nullable ResultSet getResultSet(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return wrap(delegate.getResultSet(index, count, types));
    }
}
