loop { say("again"); }
