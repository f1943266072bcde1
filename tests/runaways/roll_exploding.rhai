loop { roll("10000d2!100"); }
