# lab.test/busybox:1, for a cluster other than the lab's.
FROM busybox:1.36
RUN mkdir /www && echo ok >/www/index.html
