package org.apache.hadoop.io.compress;

/** Hides Hadoop's class of this name, which needs the native libhadoop, behind a pure Java codec. */
public final class ZStandardCodec extends io.airlift.compress.zstd.ZstdCodec {}
