# For tests that run as an unprivileged user, who may not be able to reach the build folder.

# Moves into a fresh folder that all can read, with a copy of the installation in ./prefix.
enter_public_folder() {
    [[ $EUID == 0 ]] || skip "only root can change user"
    PUBLIC=$(mktemp -d)
    chmod 755 "$PUBLIC"
    cd "$PUBLIC" || return
    cp -r "$LINECOST_PREFIX" prefix
    chmod -R a+rX prefix
    install -d -o nobody home
    PATH=$PUBLIC/prefix/bin:$PATH
    # shellcheck disable=SC2034 # for build, in helpers.bash
    RUNTIME=("-L$PUBLIC/prefix/lib" "-Wl,-rpath,$PUBLIC/prefix/lib" -llinecost)
}

as_nobody() {
    setpriv --reuid nobody --regid nogroup --clear-groups \
        env -u XDG_STATE_HOME HOME="$PUBLIC/home" TMPDIR="$PUBLIC/home" "$@"
}

teardown() {
    [[ -z ${PUBLIC:-} ]] || rm -rf "$PUBLIC"
}
