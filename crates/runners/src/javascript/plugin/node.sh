#!/bin/sh
# Starts the real node with firstfail's plugin, even after a script has replaced NODE_OPTIONS.
own=${0%/*}:
PATH=${PATH%%"$own"*}${PATH#*"$own"}
case $NODE_OPTIONS in
*"$FIRSTFAIL_PRELOAD"*) ;;
*) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }$FIRSTFAIL_PRELOAD" ;;
esac
exec node "$@"
