import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewReservationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ReservationSubmissionRequest;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.ReservationRequest;
import org.apache.hadoop.yarn.api.records.ReservationRequestInterpreter;
import org.apache.hadoop.yarn.api.records.ReservationRequests;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Reserves capacity in the queue "planned". */
final class Reservations {
  private static final long HOUR = 3_600_000;

  /** Returns once the reservation has begun. */
  static ReservationId make(ResourceManager manager) throws Exception {
    ApplicationClientProtocol yarn = manager.getClientRMService();
    ReservationId id =
        yarn.getNewReservation(GetNewReservationRequest.newInstance()).getReservationId();
    // The plan has no capacity until a timer has copied it from the scheduler.
    manager.getRMContext().getReservationSystem().synchronizePlan("planned", true);
    yarn.submitReservation(ReservationSubmissionRequest.newInstance(anHour(), "planned", id));

    CapacityScheduler scheduler = (CapacityScheduler) manager.getResourceScheduler();
    CSQueue queue;
    while ((queue = scheduler.getQueue(id.toString())) == null || queue.getCapacity() == 0) {
      Thread.sleep(20);
    }
    return id;
  }

  /** The planner starts it as late as its window allows, so that opened a minute ago. */
  private static ReservationDefinition anHour() {
    ReservationRequest size =
        ReservationRequest.newInstance(Resource.newInstance(1024, 1), 2, 2, HOUR);
    long now = System.currentTimeMillis();
    return ReservationDefinition.newInstance(
        now - 60_000,
        now + HOUR,
        ReservationRequests.newInstance(List.of(size), ReservationRequestInterpreter.R_ALL),
        "test");
  }
}
