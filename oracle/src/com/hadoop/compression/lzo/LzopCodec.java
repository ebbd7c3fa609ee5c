package com.hadoop.compression.lzo;

/** Containers name their codec's class. This gives hadoop-lzo's name to a pure Java codec. */
public final class LzopCodec extends io.airlift.compress.lzo.LzopCodec {}
