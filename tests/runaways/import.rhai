import "other" as other;
