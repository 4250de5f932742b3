---- MODULE CSV ----
CSVWrite(template, seq, path) == PRIMITIVE
CSVWriteRecord(record, delimiter, withHeader, path) == PRIMITIVE
CSVRead(columns, delimiter, path) == PRIMITIVE
CSVRecords(path) == PRIMITIVE
====
