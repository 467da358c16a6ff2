# shellcheck shell=bash
# A Galera cluster of two MariaDB nodes on loopback. scripts/test-servers sources this file.

galera_provider=/usr/lib/galera/libgalera_smm.so

# A node has four ports: SQL, replication, and incremental and snapshot state transfer.
replication_address() { echo "127.0.0.1:$((port[$1] + 1))"; }
incremental_address() { echo "127.0.0.1:$((port[$1] + 2))"; }
snapshot_address() { echo "127.0.0.1:$((port[$1] + 3))"; }

# Takes the node, and the address of a member to join, or nothing to found the cluster.
launch_galera_node() {
  local options=(
    "gmcast.listen_addr=tcp://$(replication_address "$1")"
    "ist.recv_addr=$(incremental_address "$1")"
    ist.recv_bind=127.0.0.1
    gcache.size=16M
    gcache.page_size=16M
    # On a busy machine a slow node must not be taken for a dead one: the other has no quorum alone.
    evs.suspect_timeout=PT60S
    evs.inactive_timeout=PT90S
  )
  launch_mysql_family "${port[$1]}" mariadbd --innodb-buffer-pool-size=32M --innodb-log-file-size=16M \
    --binlog-format=ROW --innodb-autoinc-lock-mode=2 --wsrep-on=ON --wsrep-provider="$galera_provider" \
    --wsrep-provider-options="$(IFS=';' && echo "${options[*]}")" \
    --wsrep-sst-receive-address="$(snapshot_address "$1")" \
    --wsrep-cluster-name="txgate-${port[galera_1]}" --wsrep-cluster-address="gcomm://${2:-}" \
    --wsrep-node-name="$1" --wsrep-node-address="$(replication_address "$1")" \
    --wsrep-node-incoming-address="127.0.0.1:${port[$1]}"
}

# Runs in a subshell. The nodes are only ever started together, since their data must be the same.
start_galera() {
  local first
  first=$(home_of galera_1)
  stop_one galera_2
  enter_new_home galera_1
  install_mariadb_data --innodb-log-file-size=16M
  create_account_at_start
  launch_galera_node galera_1
  await_log 'ready for connections'
  kill -TERM "$(<pid)"
  wait "$(<pid)"

  # With a copy of the data, the second node joins without a snapshot transfer.
  enter_new_home galera_2
  cp -a "$first/data" data

  cd "$first"
  : >init.sql
  exec >log 2>&1
  launch_galera_node galera_1
  await_log 'ready for connections'

  cd "$(home_of galera_2)"
  : >init.sql
  exec >log 2>&1
  launch_galera_node galera_2 "$(replication_address galera_1)"
  await_log 'ready for connections'
  await_log 'Synchronized with group'
  touch ready "$first/ready"
}
