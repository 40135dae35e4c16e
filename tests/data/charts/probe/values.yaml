tag: good
