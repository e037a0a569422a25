package dev.stet.records.load;

/** What a job reads: files, or a database. */
public sealed interface Source permits Inbox, Query {}
