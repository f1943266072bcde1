loop { continue; }
