// A peer on librdmacm that offers TEXT as its private data, and prints every event with the text that it carried.
//   cm-peer call|accept|reject ADDRESS PORT TEXT   one connection attempt
//   cm-peer echo ADDRESS PORT TEXT                 accepts one caller after another, and returns a message to each
#include <netdb.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RESOLVE_MILLIS = 10000 };

static char message[64];

static void check(int failed, const char *step) {
  if (failed) {
    perror(step);
    exit(1);
  }
}

static void create_queue_pair(struct rdma_cm_id *id) {
  struct ibv_qp_init_attr attributes = {
      .qp_type = IBV_QPT_RC,
      .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
  };
  check(rdma_create_qp(id, NULL, &attributes), "rdma_create_qp");
}

static void echo(struct rdma_cm_id *id) {
  struct ibv_wc done;
  check(rdma_get_recv_comp(id, &done) != 1 || done.status, "receiving");
  check(rdma_post_send(id, NULL, message, done.byte_len, id->context, IBV_SEND_SIGNALED), "rdma_post_send");
  check(rdma_get_send_comp(id, &done) != 1 || done.status, "sending");
}

int main(int count, char **arguments) {
  const char *role = count == 5 ? arguments[1] : "";
  int calls = !strcmp(role, "call"), rejects = !strcmp(role, "reject"), echoes = !strcmp(role, "echo");
  struct addrinfo *address;
  if (!(calls || rejects || echoes || !strcmp(role, "accept")) || getaddrinfo(arguments[2], arguments[3], NULL, &address)) {
    fputs("usage: cm-peer call|accept|reject|echo ADDRESS PORT TEXT\n", stderr);
    return 2;
  }
  struct rdma_conn_param offer = {
      .private_data = arguments[4],
      .private_data_len = strlen(arguments[4]),
      .responder_resources = 1,
      .initiator_depth = 1,
  };
  setlinebuf(stdout);

  struct rdma_event_channel *channel = rdma_create_event_channel();
  struct rdma_cm_id *own;
  check(!channel || rdma_create_id(channel, &own, NULL, RDMA_PS_TCP), "rdma_create_id");
  if (calls) {
    check(rdma_resolve_addr(own, NULL, address->ai_addr, RESOLVE_MILLIS), "rdma_resolve_addr");
  } else {
    check(rdma_bind_addr(own, address->ai_addr) || rdma_listen(own, 1), "rdma_listen");
  }

  for (;;) {
    struct rdma_cm_event *event;
    struct rdma_cm_id *ended = NULL;
    check(rdma_get_cm_event(channel, &event), "rdma_get_cm_event");
    const struct rdma_conn_param *heard = &event->param.conn;
    printf("%s \"%.*s\"\n", rdma_event_str(event->event), heard->private_data_len,
           heard->private_data ? (const char *)heard->private_data : "");
    switch (event->event) {
      case RDMA_CM_EVENT_ADDR_RESOLVED:
        check(rdma_resolve_route(own, RESOLVE_MILLIS), "rdma_resolve_route");
        break;
      case RDMA_CM_EVENT_ROUTE_RESOLVED:
        create_queue_pair(own);
        check(rdma_connect(own, &offer), "rdma_connect");
        break;
      case RDMA_CM_EVENT_CONNECT_REQUEST:
        if (rejects) {
          check(rdma_reject(event->id, offer.private_data, offer.private_data_len), "rdma_reject");
          return 0;
        }
        create_queue_pair(event->id);
        if (echoes) {
          check(!(event->id->context = rdma_reg_msgs(event->id, message, sizeof message)), "rdma_reg_msgs");
          check(rdma_post_recv(event->id, NULL, message, sizeof message, event->id->context), "rdma_post_recv");
        }
        check(rdma_accept(event->id, &offer), "rdma_accept");
        break;
      case RDMA_CM_EVENT_ESTABLISHED:
        if (echoes) {
          echo(event->id);
        }
        break;
      default:
        if (!echoes || event->event != RDMA_CM_EVENT_DISCONNECTED) {
          return 0;
        }
        ended = event->id;
    }
    rdma_ack_cm_event(event);
    if (ended) {
      rdma_dereg_mr(ended->context);
      rdma_destroy_ep(ended);
    }
  }
}
