# Particles as objects, with vectors that are blessed arrays and overload their operators.
use strict; use warnings;
use PerCUDA;

package Vector;
use overload
  '+' => sub { Vector->new($_[0][0] + $_[1][0], $_[0][1] + $_[1][1]) },
  '-' => sub { Vector->new($_[0][0] - $_[1][0], $_[0][1] - $_[1][1]) },
  '*' => \&scaled,
  '""' => sub { sprintf '(%.8g, %.8g)', @{ $_[0] } };
sub new    { my $class = shift; return bless [@_], $class }
sub scaled { my ($self, $factor) = @_; return Vector->new($self->[0] * $factor, $self->[1] * $factor) }
sub norm   { my $self = shift; return sqrt($self->[0]**2 + $self->[1]**2) }

package Particle;
sub new      { my ($class, %field) = @_; return bless { velocity => Vector->new(0, 0), %field }, $class }
sub position { $_[0]{position} }
sub charge   { $_[0]{charge} }

sub force_from {
    my ($self, $other) = @_;
    my $apart = $self->position - $other->position;
    return $apart * ($self->charge * $other->charge / ($apart->norm + 0.1)**3);
}

sub advance {
    my ($self, $force, $dt) = @_;
    $self->{velocity} += $force * $dt;
    $self->{position} += $self->{velocity} * $dt;
    return $self;
}

package main;

sub simulate :Kernel {
    my ($particles, $steps, $dt) = @_;
    for (1 .. $steps) {
        my @forces;
        for my $p (@$particles) {
            my $force = Vector->new(0, 0);
            for my $q (@$particles) { $force += $p->force_from($q) if $p != $q }
            push @forces, $force;
        }
        $particles->[$_]->advance($forces[$_], $dt) for 0 .. $#$particles;
    }
    return;
}

my $n = shift // 30;
srand 7;
my @particles = map { Particle->new(position => Vector->new(rand, rand), charge => $_ % 2 ? 1 : -1) } 1 .. $n;
simulate(\@particles, 4, 0.01);
print $_->position, "\n" for @particles[ 0 .. 2 ];
