# A flock of birds as objects, with its settings from an INI text.
use strict; use warnings;
package Vec { 
    sub new { my ($class, $x, $y) = @_; return bless { x => $x, y => $y }, $class }
    sub x { $_[0]{x} }
    sub y { $_[0]{y} }
    sub distance { my ($self, $other) = @_; return sqrt(($self->x - $other->x)**2 + ($self->y - $other->y)**2) }
    sub add { my ($self, $other, $k) = @_; $self->{x} += $other->{x} * $k; $self->{y} += $other->{y} * $k; return $self }
}
package Bird {
    sub new { my ($class, %args) = @_; return bless {%args}, $class }
    sub position { my $self = shift; return $self->{position} }
    sub velocity { my $self = shift; return $self->{velocity} }
    sub steer {
        my ($self, $flock, $sight) = @_;
        my ($heading, $seen) = (Vec->new(0, 0), 0);
        foreach my $other (@$flock) {
            next if $other == $self;
            next if $self->position->distance($other->position) > $sight;
            $heading->add($other->velocity, 1);
            $seen++;
        }
        $self->velocity->add($self->velocity, -0.1)->add($heading, 0.1 / $seen) if $seen;
    }
}
my %set = "birds = 200\nsteps = 40\nsight = 12.5\n" =~ /^(\w+)\s*=\s*(\S+)/mg;
srand 9;
my @flock = map { Bird->new(position => Vec->new(rand 100, rand 100), velocity => Vec->new(rand() - 0.5, rand() - 0.5)) } 1 .. $set{birds};
for my $step (1 .. $set{steps}) {
    $_->steer(\@flock, $set{sight}) for @flock;
    $_->position->add($_->velocity, 1) for @flock;
    printf "%3d %.4f %.4f\n", $step, $flock[0]->position->x, $flock[0]->position->y if $step % 10 == 0;
}
